"""Piece embeddings, which also serve as the output layer."""

from typing import Any

import keras
import tensorflow as tf

from reorder_tf.text.subwords import RESERVED, UNKNOWN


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
