"""The two losses. Padding and unlinked pieces count for nothing in either."""

from typing import Any

import keras
import tensorflow as tf

from reorder_tf.text.subwords import PAD


def piece_losses(target: tf.Tensor, logits: tf.Tensor, label_smoothing: float) -> tf.Tensor:
    """Smoothed cross-entropy, [batch, time]."""
    vocabulary = logits.shape[-1]
    wanted = tf.one_hot(target, vocabulary, 1 - label_smoothing, 0.0) + label_smoothing / vocabulary
    return tf.where(target == PAD, 0.0, tf.nn.softmax_cross_entropy_with_logits(wanted, logits))


def alignment_losses(links: tf.Tensor, attention: tf.Tensor) -> tf.Tensor:
    """Cross-entropy between attention and the row-normalised links (Chen et al. 2016), [batch, time]."""
    return -tf.math.divide_no_nan(tf.reduce_sum(links * tf.math.log(attention + 1e-6), -1), tf.reduce_sum(links, -1))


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
