"""A dictionary's words and their translations, which count as cognates do."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import regex

from reorder_tf.text.scripts import UNSPACED, is_unspaced

_STEM, _SHORTEST_STEM, _LONGEST_KEY = 5, 4, 12  # Characters.
_NO_LETTERS = regex.compile(r"[^\pL\pM]+")
_WORD_START = regex.compile(rf"(?<= )\S|[{UNSPACED}]")


def headwords_in(sides: Sequence[Sequence[str]], entries: Iterable[Sequence[str]]) -> list[list[set[str]]]:
    """For each sentence of each side, the headwords that it holds or translates. All text is normalised."""
    headwords: list[dict[str, set[str]]] = [defaultdict(set), defaultdict(set)]
    for source, target in (map(_key, entry) for entry in entries):
        headwords[0][source].add(source)
        headwords[1][target].add(source)
    return [[_found(sentence, own) for sentence in side] for side, own in zip(sides, headwords, strict=True)]


def _key(phrase: str) -> str:
    """How it begins in a sentence, whatever its ending. A short word must stand whole."""
    before, space, last = _NO_LETTERS.sub(" ", phrase).strip().rpartition(" ")
    is_whole = len(last) < _SHORTEST_STEM and not is_unspaced(last)
    return (before + space + last[:_STEM] + " " * is_whole)[:_LONGEST_KEY]


def _found(sentence: str, headwords: Mapping[str, set[str]]) -> set[str]:
    text = _NO_LETTERS.sub(" ", f" {sentence} ")
    starts = [word.start() for word in _WORD_START.finditer(text)]
    keys = {text[start : start + size] for start in starts for size in range(1, _LONGEST_KEY + 1)}
    return set().union(*(headwords[key] for key in keys if key in headwords))
