"""The BTG's chart, in the graph. A node (p, r, q) splits the words from p up to q at r."""

import tensorflow as tf

from reorder_tf.graph.preorder.scores import NodeScorer
from reorder_tf.preorder import features as F


class Chart:
    """Scores ahead all that depends on two of a node's three positions, once for each span."""

    def __init__(self, scorer: NodeScorer) -> None:
        self._scorer, self._batch, self._ends = scorer, scorer.batch, scorer.ends
        places = tf.range(self._ends)
        # Tables hold the spans first <= last alone: [span, batch, state, orientation].
        last, first = tf.unstack(tf.cast(tf.where(places[:, None] >= places), tf.int32), axis=1)
        at_p, at_r, at_q = (scorer(group, places, places, places) for group in (F.AT_P, F.AT_R, F.AT_Q))
        self._left = scorer(F.LEFT_CHILD, first, last, last) + tf.gather(at_p, first)
        self._right = scorer(F.RIGHT_CHILD, first, first, last) + tf.gather(at_r, first)
        self._whole = scorer(F.WHOLE_SPAN, first, last, last) + tf.gather(at_q, last)
        pairs = scorer(F.WORD_PAIR, first, last, last)[:, :, 0, F.INVERTED]
        pairs = tf.scatter_nd(tf.stack([first, last], 1), pairs, (self._ends, self._ends, self._batch))
        sums = tf.cumsum(tf.cumsum(pairs, 0, exclusive=True), 1, exclusive=True)
        self._pair_sums = tf.reshape(sums, (-1, self._batch))

    def choices(self) -> tf.Tensor:
        """[width, p, batch, state]: the best 2 * (r - p) + orientation. Meaningless past a sentence's end."""
        ends = self._ends
        narrow = tf.zeros((2 * ends, self._batch, F.STATES), tf.int32)
        shapes = tf.TensorShape(()), *[tf.TensorShape((None, None, F.STATES))] * 2
        *_, choices = tf.while_loop(lambda width, *_: width < ends, self._widen, (2, narrow, narrow), shapes)
        return tf.reshape(choices, (ends, ends, self._batch, F.STATES))

    def _widen(self, width: tf.Tensor, best: tf.Tensor, choices: tf.Tensor) -> tuple[tf.Tensor, ...]:
        """Adds the spans of `width` to the `best` scores and their `choices`, [width and p, batch, state]."""
        spans = self._ends - width
        p = tf.range(spans)[:, None]
        scores = self._node_scores(best, p, p + tf.range(1, width), p + width)
        scores = tf.reshape(tf.transpose(scores, (0, 2, 3, 1, 4)), (spans, self._batch, F.STATES, -1))
        tops = tf.reduce_max(scores, -1), tf.argmax(scores, -1, tf.int32) + 2
        rows = (tf.pad(top, [[0, width], [0, 0], [0, 0]]) for top in tops)
        return width + 1, *(tf.concat(parts, 0) for parts in zip((best, choices), rows, strict=True))

    def _node_scores(self, best: tf.Tensor, p: tf.Tensor, r: tf.Tensor, q: tf.Tensor) -> tf.Tensor:
        """With their best children, [p, r, batch, state, orientation]."""
        # States 1 and 3 are a left child's under each orientation, and 2 and 4 a right child's.
        children = (
            tf.gather(best, (r - p) * self._ends + p)[..., 1::2]
            + tf.gather(best, (q - r) * self._ends + r)[..., 2::2]
        )
        below = children + self._swapped_pairs(p, r, q)[..., None] * [0, 1]
        own = self._scorer(F.SPLIT, p, r, q) + below[..., None, :]
        return own + _cell(self._left, p, r) + _cell(self._right, r, q) + _cell(self._whole, p, q)

    def _swapped_pairs(self, p: tf.Tensor, r: tf.Tensor, q: tf.Tensor) -> tf.Tensor:
        """The scores of all word pairs that an inverted node swaps, [p, r, batch]."""
        corners = (
            tf.gather(self._pair_sums, a * self._ends + b) for a, b in ((r, q), (p, q), (r, r), (p, r))
        )
        both, before, within, neither = corners
        return both - before - within + neither


def _cell(table: tf.Tensor, first: tf.Tensor, last: tf.Tensor) -> tf.Tensor:
    return tf.gather(table, last * (last + 1) // 2 + first)
