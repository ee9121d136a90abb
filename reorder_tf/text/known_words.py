"""Which source words the network has learnt to translate, and which are better copied as they stand."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex
from pydantic import BaseModel, ConfigDict, Field

from reorder_tf.text.rules import CACHED_WORDS, Splitter, bare, rewriter
from reorder_tf.text.scripts import LETTER

SPELLED = rf"{LETTER}.*"  # Only such a word can be unknown. In a script without spaces, words are guesses.
CAPITALISED = r"\p{Lu}.*"
WITH_DIGIT = r".*\p{Nd}.*"
CODE = rf".+\p{{Lu}}.*|{WITH_DIGIT}"  # Such as iPhone, PDF and mp3.
# A word is related to a known one if a view of its token is that word, or its beginning and a dash.
_STEM = (r"^(.{5}).*$", r"\1-")
RELATIVES = (
    _STEM,
    *((rf"^(.{{3,}}).{{{ending}}}$", r"\1") for ending in (1, 2, 3)),
    *((rf"^.{{{prefix}}}(.{{4,}})$", r"\1") for prefix in (1, 2, 3)),
    (r"^(.*)['].*$", r"\1"),
)
_RARE = 5
MOST_WORDS = 400_000  # A corpus with more has its rarest ones forgotten, and they count as unknown.
_MOST_CAPITALS, _MOST_UNRELATED = 0.15, 0.04


class KnownWords(BaseModel):
    """Words are listed as normalised tokens."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True)

    translated: dict[str, int]  # With the number of uses.
    kept: tuple[str, ...]  # The corpus always leaves these as they are.
    capitals_are_names: bool  # Not so in German.
    # Unknown words with no known relative. Where they abound, pieces do better.
    copies_unrelated: bool = Field(
        validation_alias="carries_strangers", serialization_alias="carries_strangers"
    )
    all_capitals: bool  # Capitals are how it is written, as Unicode has it for Cherokee.

    @property
    def stems(self) -> list[str]:
        return sorted(set(map(rewriter((_STEM,)), self.translated)) - set(self.translated))

    def merged(self, newer: "KnownWords") -> "KnownWords":
        """Uses are not summed, since a fine-tuning replays its parent's pairs."""
        translated = dict(Counter(self.translated) | Counter(newer.translated))
        kept = {*self.kept, *newer.kept} - translated.keys()
        return self.model_copy(update={"translated": translated, "kept": tuple(sorted(kept))})


def learn_known_words(pairs: Iterable[tuple[Sequence[str], Sequence[str]]], splitter: Splitter) -> KnownWords:
    uses: Counter[str] = Counter()
    copies: Counter[str] = Counter()
    inner: Counter[bool] = Counter()
    shouted: Counter[bool] = Counter()
    spelled, unsigned = regex.compile(SPELLED).fullmatch, rewriter(splitter.rules.unsigned)

    @lru_cache(CACHED_WORDS)
    def is_counted(word: str) -> bool:
        return bool(spelled(unsigned(word))) and not splitter.is_copied(word)

    for source, target in pairs:
        words = list(filter(is_counted, map(bare, source)))
        written = set(map(bare, target))
        uses.update(map(splitter.normalize, words))
        copies.update(splitter.normalize(word) for word in words if word in written)
        inner.update(unsigned(word)[0].isupper() for word in words[1:])
        shouted.update(word.isupper() for word in words)
        if len(uses) > MOST_WORDS:
            uses = Counter(dict(uses.most_common(MOST_WORDS * 3 // 4)))
            copies = Counter({token: count for token, count in copies.items() if token in uses})
    # The network learns a frequent word by itself, along with its gender and its compounds.
    kept = {token for token, count in copies.items() if count == uses[token] <= _RARE and len(token) > 1}
    return KnownWords(
        translated={token: uses[token] for token in sorted(uses.keys() - kept)},
        kept=tuple(sorted(kept)),
        capitals_are_names=are_capitals_names(inner),
        copies_unrelated=_unrelated(uses) < _MOST_UNRELATED * uses.total(),
        all_capitals=shouted[True] > shouted[False],
    )


def are_capitals_names(inner: Counter[bool]) -> bool:
    """`inner` counts the words after a sentence's first, by whether they begin with a capital."""
    return inner[True] < _MOST_CAPITALS * inner.total()


def _unrelated(uses: Counter[str]) -> int:
    """How many words would have no relative if they were left out, which is what new text will be like."""
    views = [rewriter((view,)) for view in RELATIVES]
    known = Counter(uses.keys()) + Counter(map(views[0], uses))
    return sum(
        not any(known[view(token)] > (view is views[0]) for view in views if view(token) != token)
        for token, count in uses.items()
        if count == 1
    )
