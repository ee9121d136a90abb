"""The word vectors that the network reads beside its own embeddings."""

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


class RememberingReader(Reader):
    """Encodes again only if the words have changed. The dev text is the same after each epoch."""

    def __init__(self, encoder: FrozenEncoder, spread: Spread) -> None:
        super().__init__(encoder, spread)
        self._asked = tf.Variable("", trainable=False)
        self._vectors = tf.Variable(tf.zeros((0, encoder.width), tf.int8), False, shape=(None, encoder.width))

    def __call__(self, words: tf.Tensor, sentence: tf.Tensor) -> tf.Tensor:
        asked, read = tf.strings.reduce_join(words + tf.as_string(sentence), separator="\n"), super().__call__

        def anew() -> tf.Tensor:
            self._asked.assign(asked)
            return tf.identity(self._vectors.assign(read(words, sentence)))

        return tf.cond(asked == self._asked, self._vectors.read_value, anew)
