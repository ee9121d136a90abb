"""A side's text rules as data, and their Python executor. graph/ops/text.py runs them in the graph."""

import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import re2
import regex
from pydantic import BaseModel, ConfigDict, Field, field_validator

from reorder_tf.text import spans
from reorder_tf.text.sentences import GAP, sentence_rewrites

Rewrites = tuple[tuple[str, str], ...]
BINDER = "\u00a0"  # Stands for a space inside a word, from cleaning until the text is split.
BETWEEN_SPACES = "[^ ]+"
CACHED_WORDS = 1 << 15  # They cover nearly all running text, in some 6 MB a cache.
# A span's mark is that of the first pattern that it matches.
SPAN_KINDS = (
    *((f"(?s){spans.BEGIN}{mark}.*|{mark}", mark) for mark in (spans.OPEN, spans.CLOSE, spans.BLOCK)),
    (spans.BLOCK_TAG, spans.BLOCK),
    (spans.VOID_TAG, spans.VALUE),
    (spans.CLOSE_TAG, spans.CLOSE),
    (spans.OPEN_TAG, spans.OPEN),
)
_mark, _prose = regex.compile(spans.SPAN_MARK), re2.compile(spans.PROSE)


class TextRules(BaseModel):
    """Patterns keep to what RE2 and `regex` read alike. Models store their rules, so ours may change."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True)

    protected: str  # Spans, which are masked before anything else is done.
    syntax: str  # Those of them that a program reads.
    cuts: Rewrites = Field(default_factory=sentence_rewrites)  # Part the sentences of a row.
    clean: Rewrites  # Gentle: what comes out is fit to be shown to a reader.
    word: str
    letters: str = ""  # Signs that are part of a word, where they touch one.
    lower: Rewrites  # Where the language's case is not Unicode's default.
    upper: Rewrites
    fold: Rewrites  # Turns a word into its normalised token, which all its spellings share.
    # Other do-not-translate words, such as numbers.
    copied: str = Field(validation_alias="carried", serialization_alias="carried")
    digits: str
    decimal: str  # Empty where unknown.
    group: str
    space: str  # What stands between two sentences.

    @field_validator("protected", "syntax", "cuts", "clean", "word", "lower", "upper", "fold", "copied")
    @classmethod
    def _compiles(cls, value: str | Rewrites) -> str | Rewrites:
        try:
            for pattern, replacement in [(value, "")] if isinstance(value, str) else value:
                regex.sub(pattern, replacement, "")
        except regex.error as error:
            raise ValueError(f"bad pattern: {error}") from error
        return value

    @property
    def is_pretokenized(self) -> bool:
        return self.word == BETWEEN_SPACES

    @property
    def unsigned(self) -> Rewrites:
        """Takes the `letters` out of a word, to see its case, and whether it is a code such as `mp3`."""
        return ((any_of(self.letters), ""),) if self.letters else ()

    @property
    def span(self) -> str:
        """All that is masked."""
        return "|".join(filter(None, (self.protected, spans.RESERVED_CHARACTER)))


def any_of(signs: str) -> str:
    """A class that RE2 and `regex` read alike."""
    return "[" + regex.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", signs) + "]"


def rewriter(rewrites: Rewrites) -> Callable[[str], str]:
    compiled = [(regex.compile(pattern), replacement) for pattern, replacement in rewrites]

    def rewrite(text: str) -> str:
        for pattern, replacement in compiled:
            if pattern.search(text):  # Several times as fast as a `sub` that finds nothing.
                text = pattern.sub(replacement, text)
        return text

    return rewrite


class Splitter:
    """Cuts text into words. A word keeps the space before it, so joining words restores the text."""

    def __init__(self, rules: TextRules) -> None:
        self.rules = rules
        self._clean, self._lower, self._fold = map(rewriter, (rules.clean, rules.lower, rules.fold))
        self._span = re2.compile(rules.span)  # Backtracking would take cubic time on a long word.
        self._word = regex.compile(f" ?(?:{rules.word})")
        self._copied = regex.compile(rules.copied)
        self.normalize = lru_cache(CACHED_WORDS)(self._normalize)
        self.is_span = lru_cache(CACHED_WORDS)(self._is_span)
        self.is_copied = lru_cache(CACHED_WORDS)(self._is_copied)

    def words(self, text: str) -> list[str]:
        text, found = self._masked(text)
        return filled(self._words(text), found) if found else self._words(text)

    def sentences(self, text: str) -> list[str]:
        """As they stand in `text`, without the white space and the tags between them."""
        text, found = self._masked(text)
        segments = rewriter(self.rules.cuts)(text).split(spans.CUT)
        both = zip(segments, filled(segments, found), strict=True)
        return [written for segment, written in both if not regex.fullmatch(GAP, segment)]

    def normalized(self, words: Iterable[str]) -> list[str]:
        return list(map(self.normalize, words))

    def _is_span(self, word: str) -> bool:
        return self._span.fullmatch(bare(word)) is not None

    def _is_copied(self, word: str) -> bool:
        return self.is_span(word) or self._copied.fullmatch(bare(word)) is not None

    def _normalize(self, word: str) -> str:
        return self._fold(self._lower(unicodedata.normalize("NFKC", word)).lower())

    def _words(self, text: str) -> list[str]:
        return self._word.findall(" " + self._clean(unicodedata.normalize("NFC", text)))

    def _masked(self, text: str) -> tuple[str, list[str]]:
        return masked(text, self._span)


def masked(text: str, pattern: Any) -> tuple[str, list[str]]:
    """`text` with a mark for each match of the compiled `pattern` that is no prose, and those matches."""
    found: list[str] = []

    def mask(span: Any) -> str:
        if _prose.fullmatch(span[0]):
            return span[0]
        found.append(span[0])
        return mark_of(span[0])

    return pattern.sub(mask, text), found


@lru_cache(1 << 12)
def mark_of(span: str) -> str:
    return next((mark for pattern, mark in SPAN_KINDS if regex.fullmatch(pattern, span)), spans.VALUE)


def filled(texts: Iterable[str], found: Iterable[str]) -> list[str]:
    """Undoes `masked`: the marks of all `texts`, in their order, give way to `found`."""
    remaining = iter(found)
    return [_mark.sub(lambda _: next(remaining), text) for text in texts]


def bare(word: str) -> str:
    return word.removeprefix(" ")


def joined(words: Iterable[str]) -> str:
    return bare("".join(words)).replace(BINDER, " ").replace("\n", " ")


def split_on_spaces(line: str) -> list[str]:
    """The words of tokenised text. Other white space is part of a word, as outside aligners count."""
    return [word for word in line.split(" ") if word]
