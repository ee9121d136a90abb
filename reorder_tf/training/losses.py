"""The two losses. Padding and unlinked pieces count for nothing in either."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from reorder_tf.text.subwords import PAD


def piece_losses(target: tf.Tensor, logits: tf.Tensor, label_smoothing: float) -> tf.Tensor:
    """Smoothed cross-entropy, [batch, time]."""
    vocabulary = logits.shape[-1]
    counted = tf.cast(target != PAD, logits.dtype)

    # TensorFlow's fused cross-entropy wants dense labels, and takes a seventh of a CPU step.
    @tf.custom_gradient
    def losses(logits: tf.Tensor) -> tuple[tf.Tensor, Callable]:
        probabilities = tf.nn.softmax(logits)
        # Any piece would give the normaliser, but the likeliest one's probability cannot underflow.
        normaliser = tf.reduce_max(logits, -1) - tf.math.log(tf.reduce_max(probabilities, -1))
        right = tf.gather(logits, target, batch_dims=2)
        smoothed = (1 - label_smoothing) * right + label_smoothing * tf.reduce_mean(logits, -1)

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            floor = label_smoothing / vocabulary
            wanted = tf.one_hot(target, vocabulary, 1 - label_smoothing + floor, floor)
            return (probabilities - wanted) * upstream[..., None]

        return normaliser - smoothed, gradient

    return losses(logits) * counted


def alignment_losses(links: tf.Tensor, attention: tf.Tensor) -> tf.Tensor:
    """Cross-entropy between attention and the row-normalised links (Chen et al. 2016), [batch, time]."""
    return -tf.math.divide_no_nan(
        tf.reduce_sum(links * tf.math.log(attention + 1e-6), -1), tf.reduce_sum(links, -1)
    )


def _scaled_to_mean(losses: tf.Tensor, counted: tf.Tensor) -> tf.Tensor:
    # Keras averages over all positions, padding too.
    return tf.math.divide_no_nan(losses, tf.reduce_mean(tf.cast(counted, losses.dtype)))


@keras.saving.register_keras_serializable("reorder_tf")
class TranslationLoss(keras.losses.Loss):
    """For the `logits` output: the mean over target pieces."""

    def __init__(self, label_smoothing: float = 0.1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.label_smoothing = label_smoothing

    def call(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> tf.Tensor:
        target = tf.cast(y_true, tf.int32)
        return _scaled_to_mean(piece_losses(target, y_pred, self.label_smoothing), target != PAD)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "label_smoothing": self.label_smoothing}


@keras.saving.register_keras_serializable("reorder_tf")
class GuidedAlignmentLoss(keras.losses.Loss):
    """For the `attention` output: the mean over target pieces that have links."""

    def call(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> tf.Tensor:
        return _scaled_to_mean(alignment_losses(y_true, y_pred), tf.reduce_any(y_true > 0, -1))
