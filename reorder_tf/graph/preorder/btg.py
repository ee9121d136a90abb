"""The preorderer's exact search, in the graph. All sums are of integers, so it finds the offline tree."""

import numpy as np
import tensorflow as tf

from reorder_tf.graph.ops import text
from reorder_tf.graph.ops.batching import fold_by_length
from reorder_tf.graph.ops.sealing import HashedRows
from reorder_tf.graph.preorder.chart import Chart
from reorder_tf.graph.preorder.scores import NodeScorer
from reorder_tf.graph.preorder.tagger import GraphTagger
from reorder_tf.preorder import features as F
from reorder_tf.preorder.lexicon import LAYERS, TAG
from reorder_tf.preorder.preorderer import Preorderer

_BATCH_WORDS = 256  # The chart is cubic in the padded length, so batches are kept small.


class GraphPreorderer(tf.Module):
    def __init__(self, preorderer: Preorderer) -> None:
        super().__init__()
        annotator = preorderer.annotator
        self._features = preorderer.features
        self._rows = HashedRows(annotator.lexicon.tokens)
        self._lexicon = tf.Variable(annotator.lexicon.rows, trainable=False)
        self._weights = tf.Variable(preorderer.weights, trainable=False)
        self._tagger = GraphTagger(annotator.tagger) if annotator.tagger else None

    def __call__(self, words: tf.RaggedTensor, tokens: tf.Tensor) -> tf.Tensor:
        """Where each of `words.values` lands among them. Words stay within their own sentence."""
        ids = tf.gather(self._lexicon, self._rows.lookup(tokens))
        if self._tagger:
            ids = tf.where(np.arange(len(LAYERS)) == TAG, 1 + self._tagger(words, tokens)[:, None], ids)
        parts = text.chunks(words.with_values(tokens), F.MAX_WORDS)
        indices = parts.with_values(tf.range(tf.size(tokens)))

        def add(positions: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            batch = tf.gather(indices, rows)
            lengths = batch.row_lengths()
            scorer = NodeScorer(self._features, self._weights, tf.gather(ids, batch).to_tensor())
            shifts = _shifts(Chart(scorer).choices(), lengths)
            return tf.tensor_scatter_nd_add(
                positions, batch.values[:, None], tf.boolean_mask(shifts, tf.sequence_mask(lengths))
            )

        return fold_by_length(parts.row_lengths(), _BATCH_WORDS, indices.values, add)


def _shifts(choices: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """How far each word moves, [batch, word]. All words walk down their trees at once."""
    word = tf.range(tf.reduce_max(lengths))[None]
    zeros = tf.zeros_like(word + lengths[:, None])
    sentence = zeros + tf.range(tf.size(lengths))[:, None]

    def descend(p: tf.Tensor, width: tf.Tensor, state: tf.Tensor, shift: tf.Tensor) -> tuple[tf.Tensor, ...]:
        choice = tf.gather_nd(choices, tf.stack([width, p, sentence, state], -1))
        cut, turn = choice // 2, choice % 2  # Both are 0 at a leaf, which so stays as it is.
        on_left = word < p + cut
        return (
            tf.where(on_left, p, p + cut),
            tf.where(on_left, cut, width - cut),
            2 * turn + tf.where(on_left, 1, 2),
            shift + turn * tf.where(on_left, width - cut, -cut),
        )

    start = zeros, zeros + lengths[:, None], zeros + F.ROOT, zeros
    return tf.while_loop(
        lambda _, width, *__: tf.reduce_any(width > 1), descend, start, (tf.TensorShape((None, None)),) * 4
    )[3]
