"""A dense layer for sequences."""

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("reorder_tf")
class Projection(keras.layers.Dense):
    """`Dense` as one plain matmul over all positions. Keras's batched one has a slow gradient."""

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return self.activation(tf.tensordot(inputs, tf.convert_to_tensor(self.kernel), 1) + self.bias)
