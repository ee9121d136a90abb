"""A dense layer, dropout and layer normalisation that are faster on a CPU than Keras's."""

from collections.abc import Callable

import keras
import tensorflow as tf

_LEVELS = 256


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


@keras.saving.register_keras_serializable("reorder_tf")
class ByteDropout(keras.layers.Dropout):
    """`Dropout` with its rate rounded down to a 256th."""

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        dropped = int(self.rate * _LEVELS)
        if not training or not dropped:
            return inputs
        size = tf.size(inputs)
        seed = tf.cast(self.seed_generator.next(), tf.int32)
        drawn = tf.random.stateless_uniform([(size + 3) // 4], seed, None, None, tf.int32)
        levels = tf.reshape(tf.reshape(tf.bitcast(drawn, tf.uint8), [-1])[:size], tf.shape(inputs))
        factors = tf.cast(levels >= dropped, tf.float32) * (_LEVELS / (_LEVELS - dropped))
        return inputs * tf.cast(factors, inputs.dtype)


def normalized(
    layer: keras.layers.LayerNormalization, inputs: tf.Tensor, training: bool = False
) -> tf.Tensor:
    """What `layer` gives along the last axis, for `inputs` of any rank."""
    wide = tf.cast(inputs, tf.float32)
    standard = _for_training(layer.epsilon)(wide) if training else _standardized(wide, layer.epsilon)[0]
    gamma, beta = (tf.cast(weight, tf.float32) for weight in (layer.gamma, layer.beta))
    return tf.cast(tf.nn.bias_add(standard * gamma, beta), inputs.dtype)


def _standardized(inputs: tf.Tensor, epsilon: float) -> tuple[tf.Tensor, tf.Tensor]:
    centred = inputs - tf.reduce_mean(inputs, -1, keepdims=True)
    scale = tf.math.rsqrt(tf.reduce_mean(tf.square(centred), -1, keepdims=True) + epsilon)
    return centred * scale, scale


def _for_training(epsilon: float) -> Callable[[tf.Tensor], tf.Tensor]:
    @tf.custom_gradient
    def standardize(inputs: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        standard, scale = _standardized(inputs, epsilon)

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            along = tf.reduce_mean(upstream * standard, -1, keepdims=True)
            return (upstream - tf.reduce_mean(upstream, -1, keepdims=True) - standard * along) * scale

        return standard, gradient

    return standardize
