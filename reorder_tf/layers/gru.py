"""A GRU that is quick on a CPU."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.layers.basic import times
from reorder_tf.runtime.gpus import load_cusolver
from reorder_tf.runtime.progress import warn

load_cusolver()  # Every program that builds our model passes here before it uses a device.

# The largest error, as a share of the whole, that rounding explains. GPUs multiply float32 with 10 bits too.
_TOLERANCES = {"bfloat16": 0.1}
_TOLERANCE = 0.02


@keras.saving.register_keras_serializable("reorder_tf")
class HoistedGRU(keras.layers.Layer):
    """Keras's GRU, weight for weight, with every matmul that can leave the loop taken out of it.

    It reads [batch, time, width] to the end and returns every state, so padding must come last.
    Training on a GPU uses cuDNN, if that passes a check. Inference never does, so an export runs anywhere.

    Args:
        units: The width of a state. The output is [batch, time, units].
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.supports_jit = not _has_gpu()  # XLA cannot compile cuDNN's op.

    def build(self, input_shape: tuple) -> None:
        self.kernel = self.add_weight((input_shape[-1], 3 * self.units), "glorot_uniform", name="kernel")
        self.recurrent_kernel = self.add_weight(
            (self.units, 3 * self.units), "orthogonal", name="recurrent_kernel"
        )
        self.bias = self.add_weight((2, 3 * self.units), "zeros", name="bias")

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        kernel, recurrent, bias = map(tf.convert_to_tensor, (self.kernel, self.recurrent_kernel, self.bias))
        if training and uses_cudnn(inputs.dtype.name):
            return _with_cudnn(inputs, kernel, recurrent, bias)
        return _portable(inputs, kernel, recurrent, bias, training)

    def step(self, inputs: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        """The next state, [batch, units], from `inputs` [batch, width] and `state` [batch, units]."""
        return self.advance(self.project(inputs), state)

    def project(self, inputs: tf.Tensor) -> tf.Tensor:
        """What `inputs` add to the gates, [batch, 3 * units]."""
        return _project(inputs, self.kernel, self.bias)

    def advance(self, projected: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        """`step`, for inputs that are `projected` already."""
        recurrent = tf.nn.bias_add(times(state, self.recurrent_kernel), tf.cast(self.bias[1], state.dtype))
        return _Gates.of(projected, recurrent).next_state(state)

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return (*input_shape[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}


def uses_cudnn(dtype: str) -> bool:
    """Whether training in `dtype` takes cuDNN's GRU. The first call on a GPU checks it."""
    return _has_gpu() and _cudnn_is_sound(dtype)


def _has_gpu() -> bool:
    return bool(tf.config.list_logical_devices("GPU"))


@cache
def _cudnn_is_sound(dtype: str) -> bool:
    """Compares its states and gradients with the portable GRU's, on one small batch."""
    draw = np.random.default_rng(0)
    values = [draw.normal(0, 0.4, shape) for shape in ((3, 5, 6), (6, 24), (8, 24), (2, 24))]

    def results(gru: Callable[..., tf.Tensor], dtype: str) -> list[np.ndarray]:
        @tf.function(autograph=False)  # As in training.
        def run() -> list[tf.Tensor]:
            arguments = [tf.cast(tf.constant(value), dtype) for value in values]
            with tf.GradientTape() as tape:
                tape.watch(arguments)
                states = gru(*arguments)
                loss = tf.reduce_sum(tf.sin(tf.cast(states, tf.float32)))
            return [tf.cast(part, tf.float32) for part in (states, *tape.gradient(loss, arguments))]

        return [part.numpy() for part in run()]

    # A new thread is outside the graph, the gradient tape and the strategy that the caller may be in.
    with ThreadPoolExecutor(1) as thread:
        expected = thread.submit(results, _portable, "float32").result()
        try:
            found = thread.submit(results, _with_cudnn, dtype).result()
            errors = [np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in zip(found, expected, strict=True)]
            if np.max(errors) <= _TOLERANCES.get(dtype, _TOLERANCE):
                return True
            problem = "gives wrong answers"
        except Exception as error:  # Whatever it is, the portable GRU can go on.
            problem = f"failed ({type(error).__name__}: {' '.join(str(error).split())[-200:]})"
    warn(f"cuDNN's GRU {problem}. Training goes on with the portable GRU, which is slower on a GPU.")
    return False


def _with_cudnn(inputs: tf.Tensor, kernel: tf.Tensor, recurrent: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """The op and the layout of Keras's own GRU. cuDNN 9 refuses the older ops, which take no lengths."""
    batch, time = tf.shape(inputs)[0], tf.shape(inputs)[1]
    # cuDNN wants one flat vector, with the reset gate before the update gate and matrices transposed.
    blocks = [tf.transpose(kernel), tf.transpose(recurrent), bias[0], bias[1]]
    parameters = [tf.reshape(tf.split(block, 3)[gate], [-1]) for block in blocks for gate in (1, 0, 2)]
    return tf.raw_ops.CudnnRNNV3(
        input=inputs,
        input_h=tf.zeros((batch, 1, recurrent.shape[0]), inputs.dtype),
        input_c=tf.zeros((), inputs.dtype),
        params=tf.concat(parameters, 0),
        sequence_lengths=tf.fill([batch], time),
        rnn_mode="gru",
        is_training=True,
        time_major=False,
    )[0]


def _portable(
    inputs: tf.Tensor, kernel: tf.Tensor, recurrent: tf.Tensor, bias: tf.Tensor, training: bool = True
) -> tf.Tensor:
    start = tf.zeros((tf.shape(inputs)[0], recurrent.shape[0]), inputs.dtype)
    arguments = _project(tf.transpose(inputs, (1, 0, 2)), kernel, bias), start, recurrent, bias[1]
    return tf.transpose(_scan_for_training(*arguments) if training else _scan(*arguments), (1, 0, 2))


def _project(inputs: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    return tf.nn.bias_add(times(inputs, kernel), tf.cast(bias[0], inputs.dtype))


class _Gates(NamedTuple):
    """Each is [batch, units], or [time, batch, units]."""

    keep: tf.Tensor
    reset: tf.Tensor
    candidate: tf.Tensor
    remembered: tf.Tensor  # What the last state adds to the candidate, after the reset gate.

    @classmethod
    def of(cls, projected: tf.Tensor, recurrent: tf.Tensor) -> "_Gates":
        new_keep, new_reset, new = tf.split(projected, 3, -1)
        old_keep, old_reset, old = tf.split(recurrent, 3, -1)
        reset = tf.sigmoid(new_reset + old_reset)
        remembered = reset * old
        return cls(tf.sigmoid(new_keep + old_keep), reset, tf.tanh(new + remembered), remembered)

    def next_state(self, state: tf.Tensor) -> tf.Tensor:
        return self.candidate + self.keep * (state - self.candidate)


def _scan(projected: tf.Tensor, start: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """Time first. Returns each step's state."""

    def advance(state: tf.Tensor, time: tf.Tensor) -> tf.Tensor:
        return _Gates.of(tf.gather(projected, time), tf.nn.bias_add(state @ kernel, bias)).next_state(state)

    # Scanning the times, and not the inputs, saves a copy of the inputs.
    return tf.scan(advance, tf.range(tf.shape(projected)[0]), start)


@tf.custom_gradient
def _scan_for_training(
    projected: tf.Tensor, start: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor
) -> tuple[tf.Tensor, Callable]:
    """Automatic differentiation would add up the kernel's gradient step by step. Here it is one matmul."""
    steps = tf.range(tf.shape(projected)[0])

    def advance(last: tuple[tf.Tensor, _Gates], time: tf.Tensor) -> tuple[tf.Tensor, _Gates]:
        gates = _Gates.of(projected[time], tf.nn.bias_add(last[0] @ kernel, bias))
        return gates.next_state(last[0]), gates

    states, (keep, reset, candidate, remembered) = tf.scan(advance, steps, (start, _Gates(*[start] * 4)))

    def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, ...]:
        previous = tf.concat([start[None], states[:-1]], 0)
        # How a step's state answers to what goes into each gate.
        replaced = 1 - keep
        to_candidate = replaced * (1 - candidate * candidate)
        to_keep = (states - candidate) * replaced
        to_reset = to_candidate * (remembered - remembered * reset)
        slopes = tf.concat([to_keep, to_reset, to_candidate * reset], -1)
        transposed = tf.transpose(kernel)

        def retreat(later: tuple[tf.Tensor, ...], time: tf.Tensor) -> tuple[tf.Tensor, ...]:
            total = later[0] + upstream[time]
            of_gates = tf.concat([total] * 3, -1) * slopes[time]
            return total * keep[time] + of_gates @ transposed, total, of_gates

        passed, totals, of_gates = tf.scan(retreat, steps, (start * 0, start, slopes[0]), reverse=True)
        of_projected = tf.concat([of_gates[..., : 2 * kernel.shape[0]], totals * to_candidate], -1)
        of_recurrent = tf.reshape(of_gates, (-1, kernel.shape[1]))
        of_kernel = tf.matmul(tf.reshape(previous, (-1, kernel.shape[0])), of_recurrent, transpose_a=True)
        return of_projected, passed[0], of_kernel, tf.raw_ops.BiasAddGrad(out_backprop=of_recurrent)

    return states, gradient
