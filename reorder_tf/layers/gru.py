"""A GRU that is quick on a CPU."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("reorder_tf")
class HoistedGRU(keras.layers.Layer):
    """Keras's GRU, weight for weight, with every matmul that can leave the loop taken out of it.

    It reads [batch, time, width] to the end and returns every state, so padding must come last.
    Training on a GPU uses cuDNN. Inference never does, so an export runs anywhere.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units

    def build(self, input_shape: tuple) -> None:
        self.kernel = self.add_weight((input_shape[-1], 3 * self.units), "glorot_uniform", name="kernel")
        self.recurrent_kernel = self.add_weight(
            (self.units, 3 * self.units), "orthogonal", name="recurrent_kernel"
        )
        self.bias = self.add_weight((2, 3 * self.units), "zeros", name="bias")

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        start = tf.zeros((tf.shape(inputs)[0], self.units), inputs.dtype)
        if training and tf.config.list_logical_devices("GPU"):
            return self._with_cudnn(inputs, start)
        projected = self._project(tf.transpose(inputs, (1, 0, 2)))
        arguments = projected, start, tf.convert_to_tensor(self.recurrent_kernel), self.bias[1]
        return tf.transpose(_scan_for_training(*arguments) if training else _scan(*arguments)[0], (1, 0, 2))

    def step(self, inputs: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        recurrent = _times(state, self.recurrent_kernel) + tf.cast(self.bias[1], state.dtype)
        return _next_state(self._project(inputs), recurrent, state)

    def _project(self, inputs: tf.Tensor) -> tf.Tensor:
        return _times(inputs, self.kernel) + tf.cast(self.bias[0], inputs.dtype)

    def _with_cudnn(self, inputs: tf.Tensor, start: tf.Tensor) -> tf.Tensor:
        # cuDNN wants one flat vector, with the reset gate before the update gate and matrices transposed.
        blocks = [tf.transpose(self.kernel), tf.transpose(self.recurrent_kernel), self.bias[0], self.bias[1]]
        parameters = [tf.reshape(tf.split(block, 3)[gate], [-1]) for block in blocks for gate in (1, 0, 2)]
        states = tf.raw_ops.CudnnRNN(
            input=tf.transpose(inputs, (1, 0, 2)),
            input_h=start[None],
            input_c=tf.zeros((), inputs.dtype),
            params=tf.concat(parameters, 0),
            rnn_mode="gru",
        )[0]
        return tf.transpose(states, (1, 0, 2))

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return (*input_shape[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}


def _times(inputs: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
    return tf.tensordot(inputs, tf.cast(matrix, inputs.dtype), 1)


def _gates(projected: tf.Tensor, recurrent: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    (new_keep, new_reset, new), (old_keep, old_reset, old) = (
        tf.split(projected, 3, -1),
        tf.split(recurrent, 3, -1),
    )
    reset = tf.sigmoid(new_reset + old_reset)
    return tf.sigmoid(new_keep + old_keep), reset, tf.tanh(new + reset * old)


def _next_state(projected: tf.Tensor, recurrent: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
    keep, _, candidate = _gates(projected, recurrent)
    return candidate + keep * (state - candidate)


def _scan(
    projected: tf.Tensor, start: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """Time first. Returns each step's state and recurrent projection."""

    def advance(previous: tuple[tf.Tensor, tf.Tensor], time: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        recurrent = previous[0] @ kernel + bias
        return _next_state(projected[time], recurrent, previous[0]), recurrent

    # Scanning the times, and not the inputs, saves a copy of the inputs.
    return tf.scan(advance, tf.range(tf.shape(projected)[0]), (start, tf.zeros_like(projected[0])))


@tf.custom_gradient
def _scan_for_training(
    projected: tf.Tensor, start: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor
) -> tuple[tf.Tensor, Callable]:
    """Automatic differentiation would add up the kernel's gradient step by step. Here it is one matmul."""
    states, recurrent = _scan(projected, start, kernel, bias)

    def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, ...]:
        previous = tf.concat([start[None], states[:-1]], 0)
        keep, reset, candidate = _gates(projected, recurrent)
        # How a step's state answers to what goes into each gate.
        to_candidate = (1 - keep) * (1 - tf.square(candidate))
        to_keep = (previous - candidate) * keep * (1 - keep)
        to_reset = to_candidate * tf.split(recurrent, 3, -1)[2] * reset * (1 - reset)
        slopes = tf.concat([to_keep, to_reset, to_candidate * reset], -1)
        transposed = tf.transpose(kernel)

        def retreat(later: tuple[tf.Tensor, tf.Tensor], time: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            total = later[0] + upstream[time]
            return total * keep[time] + (tf.concat([total] * 3, -1) * slopes[time]) @ transposed, total

        passed, totals = tf.scan(
            retreat, tf.range(tf.shape(upstream)[0]), (tf.zeros_like(start),) * 2, reverse=True
        )
        of_gates = [totals * to_keep, totals * to_reset]
        of_projected = tf.concat([*of_gates, totals * to_candidate], -1)
        of_recurrent = tf.reshape(
            tf.concat([*of_gates, totals * to_candidate * reset], -1), (-1, kernel.shape[1])
        )
        of_kernel = tf.matmul(tf.reshape(previous, (-1, kernel.shape[0])), of_recurrent, transpose_a=True)
        return of_projected, passed[0], of_kernel, tf.reduce_sum(of_recurrent, 0)

    return states, gradient
