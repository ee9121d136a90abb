"""The tagger of preorder/tagger.py, in the graph."""

import tensorflow as tf

from reorder_tf.graph.ops import text
from reorder_tf.graph.ops.sealing import HashedRows
from reorder_tf.preorder.tagger import JOINER, Tagger


class GraphTagger(tf.Module):
    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        self._tagger = tagger
        self._rows = HashedRows(tagger.features)
        self._weights = tf.constant(tagger.weights)

    def __call__(self, words: tf.RaggedTensor, tokens: tf.Tensor) -> tf.Tensor:
        """A tag id for each of `words.values`."""
        written = text.bare(words.values)
        views = {
            name: text.rewrite(written if name == "shape" else tokens, rewrites)
            for name, rewrites in self._tagger.views.items()
        }
        here, sentence = tf.range(tf.size(tokens)), words.value_rowids()
        first, last = tf.gather(words.row_starts(), sentence), tf.gather(words.row_limits(), sentence) - 1

        def seen(view: str, by: int) -> tf.Tensor:
            there = tf.clip_by_value(here + by, first, last)
            return tf.where(there == here + by, tf.gather(views[view], there), "")

        features = [
            tf.strings.join([str(number), *(seen(*part) for part in window)], JOINER)
            for number, window in enumerate(self._tagger.windows)
        ]
        weights = tf.gather(self._weights, self._rows.lookup(tf.stack(features, 1)))
        return tf.argmax(tf.reduce_sum(tf.cast(weights, tf.int32), 1), 1, tf.int32)
