"""The preorderer's exact search, in the graph. All sums are of integers, so it finds the offline tree."""

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.control_flow import fold_by_length, loop, take
from reorder_tf.graph.ops import text
from reorder_tf.graph.ops.sealing import HashedRows
from reorder_tf.graph.preorder.chart import Chart
from reorder_tf.graph.preorder.scores import NodeScorer
from reorder_tf.graph.preorder.tagger import GraphTagger
from reorder_tf.preorder import features as F
from reorder_tf.preorder.lexicon import LAYERS, TAG
from reorder_tf.preorder.preorderer import Preorderer

_BATCH_WORDS = 128  # The chart is cubic in the padded length, so batches are kept small.


class GraphPreorderer(tf.Module):
    def __init__(self, preorderer: Preorderer) -> None:
        super().__init__()
        annotator = preorderer.annotator
        self._features = preorderer.features
        self._rows = HashedRows(annotator.lexicon.tokens)
        self._lexicon = tf.constant(annotator.lexicon.rows)
        self._weights = tf.constant(preorderer.weights)
        self._tagger = GraphTagger(annotator.tagger) if annotator.tagger else None

    def __call__(self, words: tf.RaggedTensor, tokens: tf.Tensor) -> tf.Tensor:
        """Where each of `words.values` lands among them. Words stay within their own sentence."""
        ids = tf.gather(self._lexicon, self._rows.lookup(tokens))
        if self._tagger:
            ids = tf.where(np.arange(len(LAYERS)) == TAG, 1 + self._tagger(words, tokens)[:, None], ids)
        splits, no_word = text.chunks(tokens, words.row_splits, F.MAX_WORDS), tf.size(tokens)
        ids, lengths = tf.pad(ids, [[0, 1], [0, 0]]), splits[1:] - splits[:-1]

        def add(positions: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            start, length = take((splits, lengths), rows[:, None])
            place = tf.range(tf.reduce_max(length))
            word = tf.where(place < length, start + place, no_word)  # [batch, word]
            chart = Chart(NodeScorer(self._features, self._weights, tf.gather(ids, word)))
            return tf.tensor_scatter_nd_add(positions, word[..., None], _shifts(chart, place, length))

        return fold_by_length(lengths, _BATCH_WORDS, tf.range(no_word + 1), add)[:-1]


def _shifts(chart: Chart, word: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """How far each `word` of sentences of `lengths` [batch, 1] moves. All walk down their trees at once."""
    choices, zeros = chart.choices(), tf.zeros_like(word + lengths)
    batch = tf.size(lengths)
    sentence = tf.range(batch)[:, None]

    def descend(p: tf.Tensor, width: tf.Tensor, state: tf.Tensor, shift: tf.Tensor) -> tuple[tf.Tensor, ...]:
        choice = tf.gather(choices, chart.cell(p, width, state) * batch + sentence)
        cut, turn = choice // 2, choice % 2  # Both are 0 at a leaf, which so stays as it is.
        on_left, rest = word < p + cut, width - cut
        return (
            tf.where(on_left, p, p + cut),
            tf.where(on_left, cut, rest),
            2 * turn + tf.where(on_left, 1, 2),
            shift + turn * tf.where(on_left, rest, -cut),
        )

    return loop(
        lambda _, width, *__: tf.reduce_max(width) > 1,
        descend,
        (zeros, zeros + lengths, zeros + F.ROOT, zeros),
    )[3]
