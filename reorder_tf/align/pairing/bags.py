"""Sentences as sets of tokens, and the score of a bead whose one side predicts the other's tokens."""

from collections.abc import Callable, Iterable

import numpy as np

from reorder_tf.align.pairing.lattice import LONGEST, SHAPES, Band

_BLOCK = 16  # Rows that are scored at once.

# For the sentences from `start` to `stop`, and some tokens of the other side, [sentences, tokens]: how many
# times likelier than by chance the sentence makes the token.
Lift = Callable[[int, int, np.ndarray], np.ndarray]


class Bags:
    """The distinct tokens of each sentence, which are numbers below `vocabulary`."""

    def __init__(self, sentences: Iterable[Iterable[int]], vocabulary: int) -> None:
        bags = [sorted(set(tokens)) for tokens in sentences]
        self.tokens = np.array([token for bag in bags for token in bag], np.int32)
        self.sizes = np.array(list(map(len, bags)))
        self.starts = np.concatenate([[0], np.cumsum(self.sizes)])
        self.counts = np.bincount(self.tokens, minlength=vocabulary)

    def between(self, start: int, stop: int) -> np.ndarray:
        """The tokens of these sentences."""
        return self.tokens[self.starts[start] : self.starts[stop]]

    def matrix(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The distinct tokens of these sentences, and [sentences, those tokens], 1 where one holds one."""
        tokens, columns = np.unique(self.between(start, stop), return_inverse=True)
        held = np.zeros((stop - start, len(tokens)), np.float32)
        held[np.repeat(np.arange(stop - start), self.sizes[start:stop]), columns] = 1
        return tokens, held


def token_scores(band: Band, sides: list[Bags], lifts: list[Lift]) -> np.ndarray:
    """[shapes, cells]: the log lift of a bead's tokens, as a mean of the two directions."""
    source, target = sides
    scores = _one_way(band, SHAPES, source, target, lifts[0])
    turned = _one_way(band.transposed, SHAPES[:, ::-1], target, source, lifts[1])
    return (scores + turned[:, band.transposed.index(band.j, band.i)]) / 2


def _one_way(band: Band, shapes: np.ndarray, given: Bags, predicted: Bags, lift: Lift) -> np.ndarray:
    scores = np.zeros((len(shapes), len(band.i)), np.float32)
    down, across = shapes.T[:, :, None]
    for top in range(1, len(band.low), _BLOCK):
        bottom = min(top + _BLOCK, len(band.low))
        start, stop = band.first + max(top - LONGEST, 0), band.first + bottom - 1
        left, right = max(band.low[top] - LONGEST, 0), band.high[bottom - 1] - 1
        tokens, columns = np.unique(predicted.between(left, right), return_inverse=True)

        # [count, end, sentences]: several sentences predict as their mean does, weighted by size.
        ends = np.arange(top, bottom) + band.first - start
        sentences = np.arange(stop - start)
        counts = np.arange(1, LONGEST + 1)[:, None, None]
        shares = (sentences < ends[:, None]) & (sentences >= ends[:, None] - counts)
        shares = shares * (given.sizes[start:stop] + 1)
        shares = (shares / shares.sum(2, keepdims=True)).astype(np.float32)

        logs = np.log(shares @ lift(start, stop, tokens))
        sums = np.zeros((*logs.shape[:2], len(columns) + 1), np.float32)
        np.cumsum(logs.take(columns, 2), 2, out=sums[..., 1:])
        sums = sums[..., predicted.starts[left : right + 1] - predicted.starts[left]]

        cells = slice(band.starts[top], band.starts[bottom])
        i, j = band.i[cells] - band.first - top, band.j[cells] - left
        scores[:, cells] = sums[down - 1, i, j] - sums[down - 1, i, np.maximum(j - across, 0)]
    return scores
