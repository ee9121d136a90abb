"""Vectors for the pieces, for their hints, and from a pretrained encoder."""

from typing import Any

import keras
import tensorflow as tf

from reorder_tf.layers.basic import times
from reorder_tf.text.pretrained_use import STEPS
from reorder_tf.text.subwords import FACTOR, FACTORS, PAD, REQUIRED, RESERVED, UNKNOWN

# A word that augmentation puts in has no vector. Others must lack one too, or that would give it away.
_HIDDEN_SHARE = 0.1


@keras.saving.register_keras_serializable("reorder_tf")
class TiedEmbedding(keras.layers.Layer):
    """Turns ids into vectors, or with `reverse`, vectors into float32 logits.

    In training, a `word_dropout` share of ordinary pieces reads as the unknown piece.
    """

    def __init__(self, vocabulary: int, width: int, word_dropout: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.vocabulary, self.width, self.word_dropout = vocabulary, width, word_dropout
        self.seeds = keras.random.SeedGenerator()
        self.table = self.add_weight(
            (vocabulary, width), keras.initializers.RandomNormal(0, width**-0.5), name="table"
        )
        self.built = True

    def call(self, inputs: tf.Tensor, reverse: bool = False, training: bool = False) -> tf.Tensor:
        table = tf.convert_to_tensor(self.table)
        if reverse:
            logits = tf.matmul(tf.reshape(inputs, (-1, self.width)), table, transpose_b=True)
            return tf.reshape(tf.cast(logits, tf.float32), (*keras.ops.shape(inputs)[:-1], self.vocabulary))
        if training and self.word_dropout:
            drawn = keras.random.uniform(keras.ops.shape(inputs), seed=self.seeds) < self.word_dropout
            inputs = tf.where(drawn & (inputs >= RESERVED), tf.cast(UNKNOWN, inputs.dtype), inputs)
        return tf.gather(table, inputs) * self.width**0.5

    def compute_output_spec(self, inputs: keras.KerasTensor, reverse: bool = False) -> keras.KerasTensor:
        if reverse:
            return keras.KerasTensor((*inputs.shape[:-1], self.vocabulary), "float32")
        return keras.KerasTensor((*inputs.shape, self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "vocabulary": self.vocabulary,
            "width": self.width,
            "word_dropout": self.word_dropout,
        }


def unhinted(source: tf.Tensor) -> tf.Tensor:
    """`source` with PAD for the pieces of hints and of their words."""
    return tf.where(source < FACTOR, source, PAD)


@keras.saving.register_keras_serializable("reorder_tf")
class HintEmbedding(keras.layers.Layer):
    """Takes each piece's vector from its own side's embedding, and adds that of its factor."""

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width = width
        self.factors = self.add_weight(
            (FACTORS - 1, width), keras.initializers.RandomNormal(0, width**-0.5), name="factors"
        )
        self.built = True

    def call(self, source: tf.Tensor, as_source: tf.Tensor, as_target: tf.Tensor) -> tf.Tensor:
        """`source` is [batch, source] ids with their factors. The others are [batch, source, width]."""
        source = tf.cast(source, tf.int32)
        factors = tf.one_hot(source // FACTOR - 1, FACTORS - 1, dtype=as_source.dtype) @ self.factors
        if as_target is not as_source:
            as_source = tf.where((source >= REQUIRED)[..., None], as_target, as_source)
        return as_source + factors * self.width**0.5

    def compute_output_spec(
        self, source: keras.KerasTensor, as_source: keras.KerasTensor, as_target: keras.KerasTensor
    ) -> keras.KerasTensor:
        return keras.KerasTensor(as_source.shape, self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "width": self.width}


@keras.saving.register_keras_serializable("reorder_tf")
class WordVectors(keras.layers.Layer):
    """Projects standardised vectors [batch, source, size], counted in `STEPS`, to [batch, source, width]."""

    def __init__(self, size: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size, self.width = size, width
        self.seeds = keras.random.SeedGenerator()
        self.kernel = self.add_weight((size, width), "glorot_uniform", name="kernel")
        self.built = True

    def call(self, vectors: tf.Tensor, training: bool = False) -> tf.Tensor:
        projected = times(tf.cast(vectors, self.compute_dtype), self.kernel) / STEPS
        if not training:
            return projected
        return keras.random.dropout(projected, _HIDDEN_SHARE, (None, None, 1), self.seeds)

    def compute_output_spec(self, vectors: keras.KerasTensor) -> keras.KerasTensor:
        return keras.KerasTensor((*vectors.shape[:-1], self.width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "size": self.size, "width": self.width}
