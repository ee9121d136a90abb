"""A pretrained encoder gives a sentence and its translation like vectors, as in Thompson and Koehn (2019)."""

from collections.abc import Sequence

import numpy as np

from reorder_tf.align.pairing.lattice import LONGEST, SHAPES, Band, Beads

_BLOCK = 64  # Rows that are scored at once.
_LOG_ODDS = 11  # Between the cosine of a usual bead and that of a near miss.
_LEAST_MARGIN = 0.05


class Meanings:
    """`vectors` are each side's [sentences, width], and `texts` its sentences."""

    def __init__(self, vectors: Sequence[np.ndarray], texts: Sequence[Sequence[str]]) -> None:
        self._vectors = [
            own * np.sqrt(list(map(len, side)), dtype=np.float32)[:, None]
            for own, side in zip(vectors, texts, strict=True)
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
            source, target = _spans(self._vectors[0], i[0], i[-1]), _spans(self._vectors[1], j[0], j[-1])
            for shape, (down, across) in enumerate(SHAPES - 1):
                cosines[shape, cells] = (source[down] @ target[across].T)[i - i[0], j - j[0]]
        return self._slope * (cosines - self._middle)


def _spans(vectors: np.ndarray, first: int, last: int) -> np.ndarray:
    """[sentences - 1, ends, width]: the direction of the sentences before each end from `first` to `last`."""
    before = np.arange(first, last + 1) - np.arange(1, LONGEST + 1)[:, None]
    return _unit(vectors[np.maximum(before, 0)].cumsum(0))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
