"""Finds the wrong pairs of a corpus, from what the rest of that corpus teaches."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import compress
from typing import NamedTuple

import numpy as np
import re2
import regex

from reorder_tf.data.matching import match
from reorder_tf.lexicon.spelling import common_spelling, foreignness, misplacement
from reorder_tf.lexicon.stems import stem_of
from reorder_tf.text.rule_table import splitter_for
from reorder_tf.text.scripts import LETTER, UNSPACED
from reorder_tf.text.spans import span_pattern

Words = Sequence[str]
FEWEST_PAIRS = 200  # Fewer different ones teach too little to judge by.
_STRANGE = 4.0  # In log odds. One odd word makes no other language.
_MOST_EXCUSE = 2.0  # A translation into a third language matches in its length and its names too.
_MISPLACED = 1.0  # In log odds. Each side of a swapped pair is at least this much more like the other.
_COPYING = 0.3  # A corpus that keeps this share of its words, as one of two dialects does, may keep them all.
_STEPS, _FIRST_SHARE, _MOST_SHARE = 20, 0.02, 0.3  # Of the EM that finds a fault's share.
_PRIOR_PAIRS = 1000  # It counts these as right, so that a small corpus, whose evidence is poor, is spared.
_LIKELY = 0.7  # Well over a half, since the right pairs that look wrong have rare words, which teach most.
_WORD = regex.compile(rf"{LETTER}(?:{LETTER}|\p{{M}})*|[{UNSPACED}]{{1,4}}")


class Reason(StrEnum):
    MISALIGNED = "misaligned"
    SHIFTED = "shifted"
    SWAPPED = "swapped"
    FOREIGN = "in another language"
    COPIED = "copied from the source"


class Fault(NamedTuple):
    reason: Reason
    places: range  # Of the pairs that have it. Only a shift has several.


Verdict = tuple[str, int] | None  # The `Reason` against a pair, and the place where its fault begins.


def verdicts(pairs: Sequence[tuple[str, str]], languages: Sequence[str]) -> list[Verdict]:
    """`find_faults`, with a row for each pair."""
    found: list[Verdict] = [None] * len(pairs)
    for reason, places in find_faults(pairs, languages):
        found[places.start : places.stop] = [(reason, places.start)] * len(places)
    return found


def find_faults(pairs: Sequence[tuple[str, str]], languages: Sequence[str] = ("", "")) -> list[Fault]:
    """The faults of raw pairs in the order of their file. No pair has two."""
    if len(set(pairs)) < FEWEST_PAIRS:
        return []
    sides = [
        [" ".join(splitter.normalized(text.split())) or " " for text in side]
        for splitter, side in zip(map(splitter_for, languages), zip(*pairs, strict=True), strict=True)
    ]
    sources, targets = map(_words_of, sides)
    is_copy = np.array([bool(one) and one == other for one, other in zip(sources, targets, strict=True)])
    unshared = [_unshared(sources, targets), _unshared(targets, sources)]
    misplaced = misplacement(unshared)
    is_swapped = _is_likely(misplaced.sum(0)) & (misplaced.min(0) > _MISPLACED)
    for side, words in enumerate(unshared):
        # A language that is written in two scripts is judged in one.
        if respell := common_spelling(list(compress(words, ~is_swapped))):
            sides[side] = [respell(text) or " " for text in sides[side]]
            unshared[side] = [" ".join(map(respell, sentence)).split() for sentence in words]
    strangeness = np.maximum(foreignness(*unshared), foreignness(*unshared[::-1]))
    fits, shifts = match(sides, ~is_copy & ~is_swapped & ~_is_likely(strangeness))
    fits[is_copy] = np.inf  # `untranslated` judges those.

    reasons = {
        Reason.COPIED: untranslated(sources, targets),
        Reason.SWAPPED: is_swapped,
        Reason.FOREIGN: _is_likely(strangeness - np.minimum(fits, _MOST_EXCUSE)) & (strangeness > _STRANGE),
        Reason.MISALIGNED: _is_likely(-fits),
    }
    faults, free = [Fault(Reason.SHIFTED, shift) for shift in shifts], np.ones(len(pairs), bool)
    for shift in shifts:
        free[shift] = False
    for reason, found in reasons.items():
        faults += [Fault(reason, range(n, n + 1)) for n in np.flatnonzero(found & free).tolist()]
        free &= ~found
    return sorted(faults, key=lambda fault: fault.places.start)


def untranslated(sources: Sequence[Words], targets: Sequence[Words]) -> np.ndarray:
    """Which pairs copy words that the others translate. In German `Status` may stay, but no sentence."""
    uses, kept, borrowed = Counter[str](), Counter[str](), set[str]()
    for source, target in zip(sources, targets, strict=True):
        if source != target:
            uses.update({*source})
            kept.update({*source} & {*target})
            stems = {stem_of(word) for word in target}
            borrowed.update(word for word in source if stem_of(word) in stems)
    if kept.total() >= _COPYING * uses.total():
        return np.zeros(len(sources), bool)
    # A list of words keeps none outside its copies, but its loanwords show that it may.
    rare = [word in borrowed for word, count in uses.items() if count == 1]
    usual = (sum(rare) + 1) / (len(rare) + 2)

    def surprise(words: Words) -> float:
        # All unknown words count as one, since they may be one name.
        distinct = sorted({word if word in uses else "" for word in words})
        return -np.log([(kept[word] + usual) / (uses[word] + 1) for word in distinct]).sum()

    pairs = zip(sources, targets, strict=True)
    return _is_likely(np.array([surprise(one) if one and one == other else -np.inf for one, other in pairs]))


def _is_likely(log_ratios: np.ndarray) -> np.ndarray:
    """Which pairs likely have a fault, given how well it explains each.

    EM finds the fault's share, so the cleaner a corpus is, the more it takes to condemn one of its pairs.
    """
    share = _FIRST_SHARE
    for _ in range(_STEPS):
        chances = np.exp(-np.logaddexp(0, np.log((1 - share) / share) - log_ratios))
        share = min((chances.sum() + 1) / (len(chances) + _PRIOR_PAIRS), _MOST_SHARE)
    return chances > _LIKELY


def _words_of(texts: Sequence[str]) -> list[list[str]]:
    without_spans = re2.compile(span_pattern(())).sub
    return [_WORD.findall(without_spans(" ", text)) for text in texts]


def _unshared(side: Sequence[list[str]], other: Sequence[list[str]]) -> list[list[str]]:
    """Names stand on both sides, and say nothing of the language. Nor do the letters of a word spelt out."""
    return [
        [word for word in words if len(word) > 1 and word not in shared]
        for words, shared in zip(side, map(set, other), strict=True)
    ]
