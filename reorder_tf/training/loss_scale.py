"""Scales the loss so that float16 gradients neither vanish nor overflow."""

import keras
import tensorflow as tf

_FIRST_STATE = (2.0**15, 0.0)
_CALM_STEPS = 1000
_LARGEST = 2.0**24


class LossScale:
    """Halves at each overflow, and doubles after 1,000 steps without one. It stays at 1 if not `needed`.

    Keras's LossScaleOptimizer would hide the true gradient, which we clip after summing over replicas.
    """

    def __init__(self, needed: bool) -> None:
        self._needed = needed
        # The scale, and the steps since it changed. Always stored, so that a checkpoint suits any device.
        self.state = keras.Variable(_FIRST_STATE, dtype="float32", trainable=False, name="loss_scale")

    def factor(self) -> tf.Tensor:
        return self.state.value[0] if self._needed else tf.constant(1.0)

    def adjust(self, overflowed: tf.Tensor) -> None:
        if self._needed:
            scale, calm = self.state.value[0], self.state.value[1] + 1
            grown = tf.where(calm < _CALM_STEPS, [scale, calm], [tf.minimum(2 * scale, _LARGEST), 0.0])
            self.state.assign(tf.where(overflowed, [tf.maximum(scale / 2, 1.0), 0.0], grown))
