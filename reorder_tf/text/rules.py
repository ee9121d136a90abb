"""A side's text rules as data, and their Python executor. serving/text.py runs them in the graph."""

import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

import regex
from pydantic import BaseModel, ConfigDict, field_validator

Rewrites = tuple[tuple[str, str], ...]
BINDER = "\u00a0"  # Stands for a space inside a word, from cleaning until the text is split.


class TextRules(BaseModel):
    """Patterns keep to what RE2 and `regex` read alike. Models store their rules, so ours may change."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    clean: Rewrites  # Gentle: what comes out is fit to be shown to a reader.
    word: str
    fold: Rewrites  # Turns a word into its key, which spellings of the same word share.
    sentences: Rewrites  # Puts a line feed between the sentences of a paragraph.
    carried: str  # Words that are copied and not translated.
    digits: str = "0123456789"  # How this side writes a carried number.

    @field_validator("clean", "word", "fold", "sentences", "carried")
    @classmethod
    def _compiles(cls, value: str | Rewrites) -> str | Rewrites:
        try:
            for pattern, replacement in [(value, "")] if isinstance(value, str) else value:
                regex.sub(pattern, replacement, "")
        except regex.error as error:
            raise ValueError(f"bad pattern: {error}") from error
        return value


def rewriter(rewrites: Rewrites) -> Callable[[str], str]:
    compiled = [(regex.compile(pattern).sub, replacement) for pattern, replacement in rewrites]

    def rewrite(text: str) -> str:
        for substitute, replacement in compiled:
            text = substitute(replacement, text)
        return text

    return rewrite


class Splitter:
    """Cuts text into words. A word keeps the space before it, so joining words restores the text."""

    def __init__(self, rules: TextRules) -> None:
        self.rules = rules
        self._clean = rewriter(rules.clean)
        self._fold = rewriter(rules.fold)
        self._word = regex.compile(f" ?(?:{rules.word})")
        self._carried = regex.compile(rules.carried)
        self.key = lru_cache(1 << 17)(self._key)

    def words(self, text: str) -> list[str]:
        cleaned = self._clean(unicodedata.normalize("NFC", text))
        return self._word.findall(" " + cleaned)

    def keys(self, words: Iterable[str]) -> list[str]:
        return list(map(self.key, words))

    def is_carried(self, word: str) -> bool:
        return self._carried.fullmatch(bare(word)) is not None

    def _key(self, word: str) -> str:
        return self._fold(unicodedata.normalize("NFKC", word).lower())


def bare(word: str) -> str:
    return word.removeprefix(" ")


def joined(words: Iterable[str]) -> str:
    return bare("".join(words)).replace(BINDER, " ")


def split_on_spaces(line: str) -> list[str]:
    """The words of tokenised text. Other white space is part of a word, as outside aligners count."""
    return [word for word in line.split(" ") if word]
