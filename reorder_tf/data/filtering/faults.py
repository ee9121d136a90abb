"""Weighs all the signs, and names what is wrong with a pair."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import re2
import regex

from reorder_tf.data.filtering.copies import untranslated
from reorder_tf.data.filtering.matching import match
from reorder_tf.data.filtering.odds import is_likely
from reorder_tf.data.filtering.spelling import foreignness
from reorder_tf.text.rule_table import splitter_for
from reorder_tf.text.scripts import LETTER, UNSPACED
from reorder_tf.text.spans import span_pattern

FEWEST_PAIRS = 200  # Fewer different ones teach too little to judge by.
_STRANGE = 4.0  # One odd word makes no other language.
_MOST_EXCUSE = 2.0  # A translation into a third language matches in its length and its names too.
_WORD = regex.compile(rf"{LETTER}(?:{LETTER}|\p{{M}})*|[{UNSPACED}]{{1,4}}")


class Reason(StrEnum):
    MISALIGNED = "misaligned"
    SHIFTED = "shifted"
    FOREIGN = "in another language"
    COPIED = "copied from the source"


class Fault(NamedTuple):
    reason: Reason
    places: range  # Of the pairs that have it. Only a shift has several.


def find_faults(pairs: Sequence[tuple[str, str]], languages: Sequence[str] = ("", "")) -> list[Fault]:
    """The faults of raw pairs in the order of their file. No pair has two."""
    if len(set(pairs)) < FEWEST_PAIRS:
        return []
    sides = [
        [" ".join(splitter.normalized(text.split())) or " " for text in side]
        for splitter, side in zip(map(splitter_for, languages), zip(*pairs, strict=True), strict=True)
    ]
    without_spans = re2.compile(span_pattern(())).sub
    sources, targets = ([_WORD.findall(without_spans(" ", text)) for text in side] for side in sides)
    alike = np.array([bool(own) and own == other for own, other in zip(sources, targets, strict=True)])
    unshared = _unshared(sources, targets), _unshared(targets, sources)
    strangeness = np.maximum(foreignness(*unshared), foreignness(*unshared[::-1]))
    fits, shifts = match(sides, ~alike & ~is_likely(strangeness))
    fits[alike] = np.inf  # Those are judged as copies.

    reasons = {
        Reason.COPIED: untranslated(sources, targets),
        Reason.FOREIGN: is_likely(strangeness - np.minimum(fits, _MOST_EXCUSE)) & (strangeness > _STRANGE),
        Reason.MISALIGNED: is_likely(-fits),
    }
    faults, free = [Fault(Reason.SHIFTED, shift) for shift in shifts], np.ones(len(pairs), bool)
    for shift in shifts:
        free[shift] = False
    for reason, found in reasons.items():
        faults += [Fault(reason, range(n, n + 1)) for n in np.flatnonzero(found & free).tolist()]
        free &= ~found
    return sorted(faults, key=lambda fault: fault.places.start)


def _unshared(side: Sequence[list[str]], other: Sequence[list[str]]) -> list[list[str]]:
    """Names stand on both sides, and say nothing of the language. Nor do the letters of a word spelt out."""
    return [
        [word for word in own if len(word) > 1 and word not in shared]
        for own, shared in zip(side, map(set, other), strict=True)
    ]
