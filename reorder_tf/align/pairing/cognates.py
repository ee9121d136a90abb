"""What two languages write alike: numbers, names, cognates and some punctuation."""

import unicodedata
from collections.abc import Sequence
from functools import partial

import numpy as np
import regex

from reorder_tf.align.pairing.bags import Bags, token_scores
from reorder_tf.align.pairing.lattice import Band, Beads

_STEM = 4  # Words that begin with as many letters in common count as one, as in Simard et al. (1992).
_TOKEN = regex.compile(rf"\d+|(?<!\p{{Latin}})\p{{Latin}}{{3,{_STEM}}}|(?<!\pL)\pL{{{_STEM}}}|[?!:(%\"]")
_SIGNS = str.maketrans("؟٪“”„«»「」", '?%"""""""')
_MARKS = regex.compile(r"\p{M}")
_USUALLY_KEPT, _PRIOR_USES, _MOST_KEPT = 0.6, 3, 0.95


class Cognates:
    """Knows for each such token how often a translation keeps it. `tokens` has each side's, by sentence."""

    def __init__(self, tokens: Sequence[Sequence[set[str]]]) -> None:
        shared = sorted(set.intersection(*(set().union(*side) for side in tokens)))
        ids = {token: number for number, token in enumerate(shared)}
        self._sides = [
            Bags(([ids[token] for token in own if token in ids] for own in side), len(ids)) for side in tokens
        ]
        counts = np.stack([side.counts for side in self._sides])
        self._chance = counts / np.array(list(map(len, tokens)))[:, None]
        # [side, token]: the share of its uses that come from the other side.
        self._kept = self._prior = _USUALLY_KEPT * counts.min(0) / counts

    def learn(self, beads: Beads) -> None:
        """Tells names from words that look alike by accident."""
        uses, both = np.zeros(self._prior.shape), np.zeros(self._prior.shape[1])
        for start, end in zip(beads.starts, beads.ends, strict=True):
            source, target = map(Bags.between, self._sides, start, end)
            uses[0, source] += 1
            uses[1, target] += 1
            both[list({*source.tolist()} & {*target.tolist()})] += 1
        self._kept = np.minimum((both + _PRIOR_USES * self._prior) / (uses + _PRIOR_USES), _MOST_KEPT)

    def scores(self, band: Band) -> np.ndarray:
        """[shapes, cells]"""
        return token_scores(band, self._sides, [partial(self._lift, side) for side in (0, 1)])

    def _lift(self, side: int, start: int, stop: int, tokens: np.ndarray) -> np.ndarray:
        own, held = self._sides[side].matrix(start, stop)
        kept, chance = self._kept[1 - side, tokens], self._chance[side, tokens]
        return (1 - kept + (held @ (own[:, None] == tokens)) * kept / chance).astype(np.float32)


def tokens_of(sentence: str) -> set[str]:
    """Those of a normalised sentence that another language may write alike."""
    return set(_TOKEN.findall(_MARKS.sub("", unicodedata.normalize("NFD", sentence)).translate(_SIGNS)))
