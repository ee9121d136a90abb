"""Where a paragraph or a sentence ends, its translation mostly does too."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from reorder_tf.align.pairing.lattice import SHAPES, Band, Beads

_PRIOR_BEADS, _USUAL_AGREEMENT = 10, 0.5


class Break(IntEnum):
    CLAUSE = 0  # A mark that may yet end a sentence, if the translation says so.
    SENTENCE = 1
    PARAGRAPH = 2


class Breaks:
    """Learns how far that holds. `sides` give the break after each sentence."""

    def __init__(self, sides: Sequence[Sequence[Break]]) -> None:
        self._kinds = [np.array([Break.PARAGRAPH, *side]) for side in sides]
        counts = np.stack([np.bincount(side, minlength=len(Break)) for side in sides]) + 0.5
        self._chance = counts / counts.sum(1, keepdims=True)
        self.learn(Beads(np.zeros((0, 2), int), np.zeros((0, 2), int), np.zeros(0)))

    def learn(self, beads: Beads) -> None:
        """Counts the breaks at the ends of beads, and inside them."""
        independent, agreeing = np.outer(*self._chance), _USUAL_AGREEMENT * np.diag(self._chance.min(0))
        counts = _PRIOR_BEADS * (agreeing + (1 - agreeing.sum()) * independent)
        np.add.at(counts, (self._kinds[0][beads.ends[:, 0]], self._kinds[1][beads.ends[:, 1]]), 1)
        self._at_end = np.log(counts / counts.sum() / independent)

        self._inside = []  # For each side, running sums over its breaks.
        for kinds, chance, starts, ends in zip(
            self._kinds, self._chance, beads.starts.T, beads.ends.T, strict=True
        ):
            inner = [
                place for start, end in zip(starts, ends, strict=True) for place in range(start + 1, end)
            ]
            counts = np.bincount(kinds[inner], minlength=len(Break)) + _PRIOR_BEADS * chance
            self._inside.append(np.cumsum(np.log(counts / counts.sum() / chance)[kinds]))

    def scores(self, band: Band) -> np.ndarray:
        """[shapes, cells]"""
        scores = np.empty((len(SHAPES), len(band.i)), np.float32)
        scores[:] = self._at_end[self._kinds[0][band.i], self._kinds[1][band.j]]
        for shape, side in np.argwhere(SHAPES > 1):
            ends, sums = (band.i, band.j)[side], self._inside[side]
            scores[shape] += sums[ends - 1] - sums[np.maximum(ends - SHAPES[shape, side], 0)]
        return scores
