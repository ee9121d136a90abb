"""A dense layer for sequences."""

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("reorder_tf")
class Projection(keras.layers.Dense):
    """`Dense` as one plain matmul over all positions. Keras's batched one has a slow gradient."""

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return self.activation(tf.nn.bias_add(times(inputs, self.kernel), self.bias))


def times(inputs: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
    """[..., n] by [n, m], in fewer ops than `tf.tensordot` takes."""
    matrix = tf.cast(matrix, inputs.dtype)
    if inputs.shape.rank == 2:
        return inputs @ matrix
    product = tf.reshape(inputs, (-1, matrix.shape[0])) @ matrix
    return tf.reshape(product, (*keras.ops.shape(inputs)[:-1], matrix.shape[1]))
