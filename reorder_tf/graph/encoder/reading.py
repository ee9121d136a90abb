"""The word vectors that the network reads beside its own embeddings."""

from functools import lru_cache

import tensorflow as tf

from reorder_tf.graph.encoder.frozen import FrozenEncoder, standardized
from reorder_tf.text.encoder_use import Spread


class Reader(tf.Module):
    def __init__(self, encoder: FrozenEncoder, spread: Spread) -> None:
        super().__init__()
        self._encoder, self._spread = encoder, spread

    def __call__(self, words: tf.Tensor, sentence: tf.Tensor) -> tf.Tensor:
        """[words, width] in int8. An empty word costs nothing."""
        return standardized(self._encoder.word_vectors(words, sentence), self._spread)


class _RememberingReader(Reader):
    """Encodes no request twice. Each epoch, and each network of an experiment, asks for the same text."""

    def __init__(self, encoder: FrozenEncoder, spread: Spread) -> None:
        super().__init__(encoder, spread)
        self._known = tf.Variable(tf.zeros((0, 2), tf.string), False, shape=(None, 2))  # Request, vectors.

    def __call__(self, words: tf.Tensor, sentence: tf.Tensor) -> tf.Tensor:
        asked, read = tf.strings.reduce_join(words + tf.as_string(sentence), separator="\n"), super().__call__
        found = tf.boolean_mask(self._known[:, 1], self._known[:, 0] == asked)

        def anew() -> tf.Tensor:
            vectors = read(words, sentence)
            self._known.assign(tf.concat([self._known, [[asked, tf.io.serialize_tensor(vectors)]]], 0))
            return vectors

        vectors = tf.cond(tf.size(found) > 0, lambda: tf.io.parse_tensor(found[0], tf.int8), anew)
        return tf.ensure_shape(vectors, (None, self._encoder.width))


@lru_cache(1)
def remembering_reader(encoder: FrozenEncoder, spread: Spread) -> Reader:
    """The graphs of one corpus share one."""
    return _RememberingReader(encoder, spread)
