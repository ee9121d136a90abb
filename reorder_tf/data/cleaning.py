"""Decides which pairs are fit to train on, and warns of a corpus that looks swapped or shifted."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from reorder_tf.formats.pairs import Pair, why_unusable
from reorder_tf.text.languages import is_written_in
from reorder_tf.text.rules import Splitter
from reorder_tf.text.scripts import length_in_words

MAX_WORDS, MAX_CHARACTERS, MAX_RATIO = 150, 2000, 9

_WINDOW, _SHORTEST_WINDOW, _OFFSETS = 200, 40, (-3, -2, -1, 1, 2, 3)
_CLEAR_CORRELATION, _CLEAR_LEAD = 0.55, 0.3
_LONGEST_ENTRY, _MOST_ENTRIES = 4, 0.75


class Cleaned(NamedTuple):
    source: list[str]
    target: list[str]
    problem: str | None = None
    fingerprint: str = ""  # Of the source.


def clean_pair(source: str, target: str, splitters: tuple[Splitter, Splitter]) -> Cleaned:
    if reason := why_unusable(source):
        return Cleaned([], [], reason)
    if max(len(source), len(target)) > MAX_CHARACTERS:
        return Cleaned([], [], f"longer than {MAX_CHARACTERS:,} characters")
    sides = splitters[0].words(source), splitters[1].words(target)
    blank = [
        name for name, words in zip(("source", "target"), sides, strict=True) if not "".join(words).strip()
    ]
    shorter, longer = sorted(map(length_in_words, sides))
    if blank:
        return Cleaned(*sides, f"blank {' and '.join(blank)}")
    if longer > MAX_WORDS:
        return Cleaned(*sides, f"longer than {MAX_WORDS} words")
    if longer > MAX_RATIO * (shorter + 1):
        return Cleaned(*sides, f"one side over {MAX_RATIO} times as long as the other")
    return Cleaned(*sides, None, fingerprint(sides[0], splitters[0]))


def fingerprint(words: list[str], splitter: Splitter) -> str:
    """The same for sentences that the network would read alike."""
    return sha256("".join(splitter.normalized(words)).encode()).hexdigest()[:16]


def suspicions(parts: Iterable[Sequence[Pair]], languages: Sequence[str]) -> list[str]:
    """Warnings that the sides do not belong together as given. The corpus comes in consecutive parts."""
    found, shift, word_list = [], None, None
    for number, part in enumerate(parts):
        pairs = [pair for pair in part if not why_unusable(pair.source)]
        if number == 0 and _look_swapped(pairs, languages):
            found.append(
                "The sides look swapped: their scripts do not suit the languages. "
                "Check --source-lang, --target-lang and --columns."
            )
        if not word_list and (word_list := _first_word_list(pairs)):
            found.append(
                f"From about line {word_list}, the pairs look like a word list. Give that with --dictionary: "
                "as pairs, its words may fill dev and test, and their scores say nothing of sentences."
            )
        if not shift and (shift := _first_shift(pairs)):
            line, offset = shift
            where = f"{abs(offset)} line(s) {'later' if offset > 0 else 'earlier'}"
            found.append(
                f"The sides look shifted from about line {line}: "
                f"each translation seems to stand {where} than its source."
            )
    return found


def _look_swapped(pairs: Sequence[Pair], languages: Sequence[str]) -> bool:
    sides = [pair.source for pair in pairs], [pair.target for pair in pairs]
    as_given = [is_written_in(language, side) for language, side in zip(languages, sides, strict=True)]
    swapped = [is_written_in(language, side) for language, side in zip(languages, sides[::-1], strict=True)]
    return False in as_given and False not in swapped


def _first_word_list(pairs: Sequence[Pair]) -> int | str | None:
    """The line of the first window that is mostly single words with short translations."""
    for start in range(0, len(pairs) - _SHORTEST_WINDOW + 1, _WINDOW):
        window = pairs[start : start + _WINDOW]
        if sum(map(_is_entry, window)) > _MOST_ENTRIES * len(window):
            return next(filter(_is_entry, window)).line
    return None


def _is_entry(pair: Pair) -> bool:
    sides = pair.source.split(), pair.target.split()
    return any(len(words) == 1 and length_in_words(words) < _LONGEST_ENTRY for words in sides) and all(
        0 < length_in_words(words) <= _LONGEST_ENTRY for words in sides
    )


def _first_shift(pairs: Sequence[Pair]) -> tuple[int | str, int] | None:
    """(line, offset) of the first window whose lengths agree far better a few lines apart."""
    lengths = np.log1p([(len(pair.source), len(pair.target)) for pair in pairs])
    for start in range(0, len(pairs) - _SHORTEST_WINDOW + 1, _WINDOW):
        source, target = lengths[start : start + _WINDOW].T
        if source.std() > 1e-6 and target.std() > 1e-6:
            agreement = {
                offset: np.corrcoef(source, np.roll(target, -offset))[0, 1] for offset in (0, *_OFFSETS)
            }
            offset = max(_OFFSETS, key=agreement.__getitem__)
            if agreement[offset] > max(_CLEAR_CORRELATION, agreement[0] + _CLEAR_LEAD):
                return pairs[start].line, offset
    return None
