"""The BTG's chart, in the graph. A node (p, r, q) splits the words from p up to q at r."""

import tensorflow as tf

from reorder_tf.decoding.control_flow import loop
from reorder_tf.graph.preorder.scores import NodeScorer
from reorder_tf.preorder import features as F

_CHOICES = 128  # A cost holds its choice in its low bits, so that one minimum finds both, and breaks ties.
_CHILD_STATES = [[1], [3]], [[2], [4]]  # [side, the parent's orientation, 1]


class Chart:
    """Scores all nodes at once, so that its loop over widths has few ops."""

    def __init__(self, scorer: NodeScorer) -> None:
        self._scorer, self._batch, self._ends = scorer, scorer.batch, scorer.ends
        self._places = tf.range(self._ends)
        self._first_span = tf.cumsum(self._ends - self._places, exclusive=True)  # Of each width.

    def cell(self, p: tf.Tensor, width: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        """A span's row in the chart."""
        return (tf.gather(self._first_span, width) + p) * F.STATES + state

    def choices(self) -> tf.Tensor:
        """[cells * batch]: the best 2 * (r - p) + orientation. Meaningless past a sentence's end."""
        places, ends = self._places, self._ends
        fits = (places > 0) & (places < places[:, None, None]) & (places + places[:, None] < ends)[..., None]
        width, p, cut = tf.unstack(tf.cast(tf.where(fits), tf.int32), axis=1)
        scores = tf.transpose(self._own_scores(p, p + cut, p + width), (0, 3, 2, 1))
        choice = tf.reshape(2 * cut[:, None] + [F.STRAIGHT, F.INVERTED], (-1, 2, 1, 1))
        # [nodes, orientation, state, batch]
        own = tf.cast(choice, tf.int64) - _CHOICES * tf.cast(scores, tf.int64)
        starts, sizes = (tf.stack(both, 1)[..., None, None] for both in ((p, p + cut), (cut, width - cut)))
        children = self.cell(starts, sizes, _CHILD_STATES)  # [nodes, side, orientation, 1]

        def widen(width: tf.Tensor, start: tf.Tensor, best: tf.Tensor) -> tuple[tf.Tensor, ...]:
            spans = ends - width
            stop = start + spans * (width - 1)
            nodes = tf.range(start, stop)
            below = tf.reduce_sum(tf.gather(best, tf.gather(children, nodes)) & -_CHOICES, 1)
            costs = tf.reshape(tf.gather(own, nodes) + below, (spans, -1, F.STATES * self._batch))
            return (
                width + 1,
                stop,
                tf.concat([best, tf.reshape(tf.reduce_min(costs, 1), (-1, self._batch))], 0),
            )

        narrow = tf.zeros(((2 * ends - 1) * F.STATES, self._batch), tf.int64)
        *_, best = loop(lambda width, *_: width < ends, widen, (tf.constant(2), tf.constant(0), narrow))
        return tf.cast(tf.reshape(best, [-1]) & (_CHOICES - 1), tf.int32)

    def _own_scores(self, p: tf.Tensor, r: tf.Tensor, q: tf.Tensor) -> tf.Tensor:
        """[nodes, batch, state, orientation]. What depends on two positions is scored once for each span."""
        scorer, places = self._scorer, self._places
        last, first = tf.unstack(tf.cast(tf.where(places[:, None] >= places), tf.int32), axis=1)
        at_p, at_r, at_q = (scorer(group, places, places, places) for group in (F.AT_P, F.AT_R, F.AT_Q))
        left = scorer(F.LEFT_CHILD, first, last, last) + tf.gather(at_p, first)
        right = scorer(F.RIGHT_CHILD, first, first, last) + tf.gather(at_r, first)
        whole = scorer(F.WHOLE_SPAN, first, last, last) + tf.gather(at_q, last)
        pairs = scorer(F.WORD_PAIR, first, last, last) * [0, 1]  # Only an inverted node swaps them.
        pairs = tf.scatter_nd(tf.stack([first, last], 1), pairs, (self._ends, self._ends, self._batch, 1, 2))
        sums = tf.cumsum(tf.cumsum(pairs, 0, exclusive=True), 1, exclusive=True)
        both, before, within, neither = (
            tf.gather_nd(sums, tf.stack(corner, 1)) for corner in ((r, q), (p, q), (r, r), (p, r))
        )
        spans = tf.cumsum(places)  # The first that ends at each place.
        scores = scorer(F.SPLIT, p, r, q) + (both - before - within + neither)
        for table, start, stop in (left, p, r), (right, r, q), (whole, p, q):
            scores += tf.gather(table, tf.gather(spans, stop) + start)
        return scores
