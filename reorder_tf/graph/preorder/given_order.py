"""Stands in for the preorderer, to measure what a perfect one could give. No export holds it."""

from collections.abc import Sequence

import tensorflow as tf


class GivenOrder(tf.Module):
    def __init__(self) -> None:
        super().__init__()
        self._ranks = tf.Variable(tf.zeros([0], tf.int32), shape=[None], trainable=False)

    def set(self, orders: Sequence[Sequence[int]]) -> None:
        """An order for the words of each row of the next request."""
        ranks = [rank for order in orders for rank in sorted(range(len(order)), key=order.__getitem__)]
        self._ranks.assign(tf.constant(ranks, tf.int32))

    def __call__(self, words: tf.RaggedTensor, tokens: tf.Tensor) -> tf.Tensor:
        """As `GraphPreorderer`: a row of several sentences is reordered within each."""
        with tf.control_dependencies([tf.debugging.assert_equal(tf.size(self._ranks), tf.size(tokens))]):
            by_rank = tf.argsort(self._ranks, stable=True)
        by_sentence = tf.argsort(tf.gather(words.value_rowids(), by_rank), stable=True)
        return tf.math.invert_permutation(tf.gather(by_rank, by_sentence))
