"""The ways to align two documents, and how likely each bead is among them.

A bead is some sentences with their translation. Cell (i, j) is the point before source sentence i and target
sentence j, so a bead leads from one cell to another, and an alignment is a path from corner to corner.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

# The source and target sentences of a bead.
SHAPES = np.array([(1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3), (4, 1), (1, 4)])
LONGEST = int(SHAPES.max())
_MARGIN = 6  # Sentences by which a path may leave its waypoints.


class Gaps(NamedTuple):
    """Log probabilities of sentences that have no translation."""

    single: float
    opening: float  # Of a run of them, such as a preface.
    extension: float


class Band:
    """The cells that are searched: in row `first + n`, from column `low[n]` up to `high[n]`."""

    def __init__(self, first: int, low: np.ndarray, high: np.ndarray) -> None:
        self.first, self.low, self.high = first, low, high
        self.starts = np.concatenate([[0], np.cumsum(high - low)])
        self.i = np.repeat(np.arange(first, first + len(low)), high - low)
        self.j = np.arange(len(self.i)) - np.repeat(self.starts[:-1] - low, high - low)

    @classmethod
    def through(cls, waypoints: np.ndarray, reach: int) -> "Band":
        """What lies between ascending `waypoints` [n, 2], up to `reach` from the line that joins them."""
        i, j = waypoints.T
        rows = np.arange(i[0], i[-1] + 1)
        before = j[np.maximum(np.searchsorted(i, rows - _MARGIN) - 1, 0)]
        after = j[np.minimum(np.searchsorted(i, rows + _MARGIN, "right"), len(j) - 1)]
        low = np.maximum(before, np.interp(rows - _MARGIN, i, j) - reach)
        high = np.minimum(after, np.interp(rows + _MARGIN, i, j) + reach)
        return cls(i[0], low.astype(int), high.astype(int) + 1)

    @cached_property
    def transposed(self) -> "Band":
        """The same cells, with the target's sentences as rows."""
        columns = np.arange(self.low[0], self.high[-1])
        low, high = (self.first + np.searchsorted(edge, columns, "right") for edge in (self.high, self.low))
        return Band(columns[0], low, high)

    def index(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """The places of these cells, or -1 outside the band."""
        row = np.clip(i - self.first, 0, len(self.low) - 1)
        low = self.low[row]
        inside = (row == i - self.first) & (low <= j) & (j < self.high[row])
        return np.where(inside, self.starts[row] + j - low, -1).astype(np.int32)


class Beads(NamedTuple):
    """Some beads, in the order of the text."""

    starts: np.ndarray  # [beads, 2]: the cells.
    ends: np.ndarray
    probabilities: np.ndarray

    def where(self, chosen: np.ndarray) -> "Beads":
        return Beads(*(part[chosen] for part in self))


class BeadPath(NamedTuple):
    """What the search finds for one document and its translation."""

    beads: Beads
    log_odds: float  # The weight of all paths: that these are translations, against two unrelated texts.


def search(band: Band, scores: np.ndarray, gaps: Gaps) -> BeadPath:
    """Finds the beads that are on more than half of the paths by weight.

    `scores` [shapes, cells] are the log weights of the beads that end in each cell. No two of the beads that
    are returned can contradict each other, or their probabilities would add up to more than 1.
    """
    steps = [*SHAPES, (1, 0)]
    origins = np.stack([band.index(band.i - down, band.j - across) for down, across in steps])
    forward = _sweep(band.starts, origins, scores, gaps)

    goals = np.stack([band.index(band.i + down, band.j + across) for down, across in steps])[:, ::-1]
    last = len(band.i) - 1
    leaving = np.take_along_axis(scores, goals[:-1], 1)
    backward = _sweep(last + 1 - band.starts[::-1], np.where(goals < 0, -1, last - goals), leaving, gaps)

    rest = backward[last::-1] - forward[last]
    cells = np.flatnonzero(forward[:-1] + rest > np.log(0.5))
    logs = forward[origins[:-1, cells]] + scores[:, cells] + rest[cells]
    found, shapes = np.nonzero(np.log(0.5) + 1e-6 < logs.T)
    ends = np.stack([band.i, band.j], 1)[cells[found]]
    return BeadPath(Beads(ends - SHAPES[shapes], ends, np.exp(logs[shapes, found])), forward[last])


def _sweep(starts: np.ndarray, origins: np.ndarray, scores: np.ndarray, gaps: Gaps) -> np.ndarray:
    """[cells + 1]: the log weight of all paths from the first cell. The last entry stands for no cell.

    `origins` [shapes + 1, cells] are where each bead comes from, and then the cell above.
    """
    total = np.full(starts[-1] + 1, -np.inf)
    in_run = total.copy()  # Of the paths that are passing over a run of source sentences.
    columns = np.arange(np.diff(starts).max())
    singles, extensions = columns * gaps.single, columns * gaps.extension
    for start, stop in pairwise(starts.tolist()):
        before = total[origins[:, start:stop]]
        run = np.logaddexp(in_run[origins[-1, start:stop]] + gaps.extension, before[-1] + gaps.opening)
        before[:-1] += scores[:, start:stop]
        before[-1] = np.logaddexp(before[-1] + gaps.single, run)
        row = np.logaddexp.reduce(before)
        if not start:
            row[0] = 0
        # Steps along the row pass over target sentences.
        single, extension = singles[: len(row)], extensions[: len(row)]
        runs = np.logaddexp.accumulate(row - extension) + extension + gaps.opening
        row[1:] = np.logaddexp(row[1:], runs[:-1])
        total[start:stop], in_run[start:stop] = np.logaddexp.accumulate(row - single) + single, run
    return total
