"""Layer normalisation in few passes over its input."""

from collections.abc import Callable

import keras
import tensorflow as tf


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
