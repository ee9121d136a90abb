"""One of the encoder's passes over the source."""

from typing import Any

import keras
import tensorflow as tf

from reorder_tf.layers.gru import HoistedGRU


@keras.saving.register_keras_serializable("reorder_tf")
class Reading(keras.layers.Layer):
    """A GRU that reads the `present` positions in `order`, or as they stand, and `backward` if asked.

    With `by_word`, each state is returned beside its own word. Otherwise state i is the i-th one read.
    """

    def __init__(self, units: int, backward: bool = False, by_word: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units, self.backward, self.by_word = units, backward, by_word
        self.gru = HoistedGRU(units, dtype=self.dtype_policy)

    def build(self, inputs_shape: tuple) -> None:
        self.gru.build(inputs_shape)

    def call(
        self, inputs: tf.Tensor, present: tf.Tensor, order: tf.Tensor | None = None, training: bool = False
    ) -> tf.Tensor:
        if order is None and not self.backward:
            return self.gru(inputs, training=training)
        counted = tf.cast(present, tf.int32)
        steps = tf.range(tf.shape(counted)[1]) + tf.zeros_like(counted)
        visits = tf.reduce_sum(counted, 1, keepdims=True) - 1 - steps if self.backward else steps
        if order is not None:
            visits = tf.gather(tf.cast(order, tf.int32), tf.maximum(visits, 0), batch_dims=1)
        # As a matrix, a permutation is undone by its transpose, and its gradient needs no scatter.
        permutation = tf.one_hot(tf.where(present, visits, steps), tf.shape(counted)[1], dtype=inputs.dtype)
        states = self.gru(permutation @ inputs, training=training)
        return tf.matmul(permutation, states, transpose_a=True) if self.by_word else states

    def compute_output_shape(self, inputs_shape: tuple) -> tuple:
        return (*inputs_shape[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "units": self.units,
            "backward": self.backward,
            "by_word": self.by_word,
        }
