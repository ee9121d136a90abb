"""Signs that sentences translate each other, apart from their words: lengths, breaks and meanings."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Protocol

import numpy as np

from reorder_tf.align.pairing.lattice import LONGEST, SHAPES, Band, Beads

_PRIOR_BEADS = 10  # What is usual counts for as many beads as this, against those that were found.
_PADDING = 0.1  # Of a mean sentence. The lengths of very short ones differ more than their ratio shows.
_FREEDOM = 6  # Student's t, since a translator adds and omits more often than a normal curve allows.
_LOG_PEAK = -0.96  # Of its density.
_USUAL_SPREAD, _LEAST_DEVIATION = 0.18, 0.3
_NARROWING = 0.3  # The spread falls with this power of the length.
_DEVIATIONS_A_MEDIAN = 1.4
_USUAL_AGREEMENT = 0.5  # The share of the breaks that a translation keeps.
_BLOCK = 64  # Rows whose cosines are taken at once.
_LOG_ODDS = 11  # Between the cosine of a usual bead and that of a near miss.
_LEAST_MARGIN = 0.05


class Scorer(Protocol):
    """One kind of sign that sentences translate each other."""

    def learn(self, beads: Beads) -> None:
        """Fits itself to the beads that an earlier pass was sure of."""

    def scores(self, band: Band) -> np.ndarray | float:
        """[shapes, cells]: for the bead that ends in each cell, the log odds against mere chance."""


class Lengths:
    """A long sentence has a long translation, as in Gale and Church (1993).

    A length is counted in its side's mean sentences. `ratio` is the usual difference of two log lengths.
    """

    def __init__(self, sides: Sequence[Sequence[str]]) -> None:
        lengths = [np.array(list(map(len, side))) for side in sides]
        self._logs = [np.log(_span_lengths(side / side.mean()) + _PADDING) for side in lengths]
        self._chance = list(map(_log_densities, self._logs))
        self.ratio, self._spread = 0.0, _USUAL_SPREAD

    def learn(self, beads: Beads) -> None:
        """Fits the ratio and its spread."""
        if len(beads.ends):
            difference, scale = self._compared(*(beads.ends - beads.starts).T, *beads.ends.T)
            self.ratio = float(np.median(difference))
            spread = _DEVIATIONS_A_MEDIAN * np.median(np.abs(difference - self.ratio) / scale)
            self._spread = np.average([spread, _USUAL_SPREAD], weights=[len(scale), _PRIOR_BEADS])

    def scores(self, band: Band) -> np.ndarray:
        """[shapes, cells]: how much likelier the lengths are in a bead than by chance, as a logarithm."""
        scores = np.empty((len(SHAPES), len(band.i)), np.float32)
        for shape, (down, across) in enumerate(SHAPES):
            difference, scale = self._compared(down, across, band.i, band.j)
            scale *= self._spread
            chance = (self._chance[0][down, band.i] + self._chance[1][across, band.j]) / 2
            scores[shape] = _log_t(difference - self.ratio, scale) - chance
        return scores

    def _compared(self, down: np.ndarray, across: np.ndarray, i: np.ndarray, j: np.ndarray) -> tuple:
        """The difference of the logarithms, and how far it may be expected to stray."""
        source, target = self._logs[0][down, i], self._logs[1][across, j]
        return target - source, np.exp(-_NARROWING * (source + target) / 2)


def _span_lengths(lengths: np.ndarray) -> np.ndarray:
    """[count, end]: the length of the `count` sentences before `end`."""
    sums, ends = np.concatenate([[0], np.cumsum(lengths)]), np.arange(len(lengths) + 1)
    return (sums - sums[np.maximum(ends - np.arange(LONGEST + 1)[:, None], 0)]).astype(np.float32)


def _log_densities(logs: np.ndarray) -> np.ndarray:
    """Of each span's length among those of as many sentences."""
    deviation = np.maximum(logs[:, 1:].std(1, keepdims=True), _LEAST_DEVIATION)
    return _log_t(logs - logs[:, 1:].mean(1, keepdims=True), deviation)


def _log_t(distance: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return _LOG_PEAK - np.log(scale) - (_FREEDOM + 1) / 2 * np.log(1 + (distance / scale) ** 2 / _FREEDOM)


class Break(IntEnum):
    """What ends a sentence or a clause."""

    CLAUSE = 0  # A mark that may yet end a sentence, if the translation says so.
    SENTENCE = 1
    PARAGRAPH = 2


class Breaks:
    """Where a paragraph or a sentence ends, its translation mostly does too. `sides` give each one's end."""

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


class Meanings:
    """A pretrained encoder gives a sentence and its translation like vectors (Thompson and Koehn 2019).

    `vectors` are each side's [sentences, width], and `texts` its sentences.
    """

    def __init__(self, vectors: Sequence[np.ndarray], texts: Sequence[Sequence[str]]) -> None:
        self._vectors = [
            side * np.sqrt(list(map(len, sentences)), dtype=np.float32)[:, None]
            for side, sentences in zip(vectors, texts, strict=True)
        ]
        self._slope = self._middle = 0.0

    def learn(self, beads: Beads) -> None:
        """Each encoder has its own scale of cosines."""
        if len(beads.starts) > 1:
            source, target = (_unit(side[beads.starts[:, n]]) for n, side in enumerate(self._vectors))
            right, missed = (np.median((source * np.roll(target, shift, 0)).sum(1)) for shift in (0, 1))
            self._slope, self._middle = _LOG_ODDS / max(right - missed, _LEAST_MARGIN), (right + missed) / 2

    def scores(self, band: Band) -> np.ndarray:
        """[shapes, cells]"""
        cosines = np.empty((len(SHAPES), len(band.i)), np.float32)
        for top in range(0, len(band.low), _BLOCK):
            cells = slice(band.starts[top], band.starts[min(top + _BLOCK, len(band.low))])
            i, j = band.i[cells], band.j[cells]
            source, target = (
                _span_directions(self._vectors[0], i[0], i[-1]),
                _span_directions(self._vectors[1], j[0], j[-1]),
            )
            for shape, (down, across) in enumerate(SHAPES - 1):
                cosines[shape, cells] = (source[down] @ target[across].T)[i - i[0], j - j[0]]
        return self._slope * (cosines - self._middle)


def _span_directions(vectors: np.ndarray, first: int, last: int) -> np.ndarray:
    """[sentences - 1, ends, width]: the direction of the sentences before each end from `first` to `last`."""
    before = np.arange(first, last + 1) - np.arange(1, LONGEST + 1)[:, None]
    return _unit(vectors[np.maximum(before, 0)].cumsum(0))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
