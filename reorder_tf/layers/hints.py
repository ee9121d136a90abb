"""Lets the encoder read hints."""

from typing import Any

import keras
import tensorflow as tf

from reorder_tf.text.hints import FACTOR, FACTORS, REQUIRED
from reorder_tf.text.subwords import PAD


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
