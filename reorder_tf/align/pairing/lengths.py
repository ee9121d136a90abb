"""A long sentence has a long translation, as in Gale and Church (1993)."""

from collections.abc import Sequence

import numpy as np

from reorder_tf.align.pairing.lattice import LONGEST, SHAPES, Band, Beads

_PADDING = 0.1  # Of a mean sentence. The lengths of very short ones differ more than their ratio shows.
_FREEDOM = 6  # Student's t, since a translator adds and omits more often than a normal curve allows.
_LOG_PEAK = -0.96  # Of its density.
_USUAL_SPREAD, _PRIOR_BEADS = 0.18, 10
_NARROWING = 0.3  # The spread falls with this power of the length.
_LEAST_DEVIATION = 0.3
_DEVIATIONS_A_MEDIAN = 1.4


class Lengths:
    """Compares log lengths, each in its side's mean sentences. `ratio` is the usual difference."""

    def __init__(self, sides: Sequence[Sequence[str]]) -> None:
        lengths = [np.array(list(map(len, side))) for side in sides]
        self._logs = [np.log(_spans(own / own.mean()) + _PADDING) for own in lengths]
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


def _spans(lengths: np.ndarray) -> np.ndarray:
    """[count, end]: the length of the `count` sentences before `end`."""
    sums, ends = np.concatenate([[0], np.cumsum(lengths)]), np.arange(len(lengths) + 1)
    return (sums - sums[np.maximum(ends - np.arange(LONGEST + 1)[:, None], 0)]).astype(np.float32)


def _log_densities(logs: np.ndarray) -> np.ndarray:
    """Of each span's length among those of as many sentences."""
    deviation = np.maximum(logs[:, 1:].std(1, keepdims=True), _LEAST_DEVIATION)
    return _log_t(logs - logs[:, 1:].mean(1, keepdims=True), deviation)


def _log_t(distance: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return _LOG_PEAK - np.log(scale) - (_FREEDOM + 1) / 2 * np.log(1 + (distance / scale) ** 2 / _FREEDOM)
