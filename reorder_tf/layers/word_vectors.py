"""Lets the encoder read a pretrained model's word vectors."""

from typing import Any

import keras
import tensorflow as tf

from reorder_tf.layers.projection import times
from reorder_tf.text.encoder_use import STEPS

# A word that augmentation puts in has no vector. Others must lack one too, or that would give it away.
_HIDDEN_SHARE = 0.1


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
