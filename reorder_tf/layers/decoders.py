"""The two GRU decoders: ours, and the one that the paper takes from Bahdanau et al. (2015)."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import keras
import tensorflow as tf

from reorder_tf.layers.attention import AdditiveAttention, Places
from reorder_tf.layers.basic import ByteDropout, Projection, normalized
from reorder_tf.layers.gru import HoistedGRU

Context = tuple[tf.Tensor, ...]
_BLOCKS = 2


class Decoder(keras.layers.Layer):
    """`call` reads a whole target. `start` and `step` compute the same, one piece at a time.

    `call` takes embedded pieces [batch, time, width], the memory [batch, source, size] and `present`
    [batch, source]. It returns the output [batch, time, width] and attention [batch, time, source].
    """

    def start(self, memory: tf.Tensor, first: tf.Tensor) -> tuple[Context, tf.Tensor]:
        """What attention needs of each row of `memory`, and each sentence's state, from its `first` row."""
        raise NotImplementedError

    def inputs_of(self, embedded: tf.Tensor) -> tuple[tf.Tensor, ...]:
        """All of a step that follows from the previous piece alone, so that a search can look it up."""
        return (embedded,)

    def step(
        self, inputs: tuple[tf.Tensor, ...], state: tf.Tensor, context: Context, places: Places
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Output, attention and next state. They, the `inputs` and the `state` are [hypotheses, ...]."""
        raise NotImplementedError

    def compute_output_spec(
        self, inputs: keras.KerasTensor, memory: keras.KerasTensor, present: keras.KerasTensor
    ) -> tuple[keras.KerasTensor, keras.KerasTensor]:
        attention = keras.KerasTensor((*inputs.shape[:2], memory.shape[1]), "float32")
        return keras.KerasTensor(inputs.shape, self.compute_dtype), attention


@keras.saving.register_keras_serializable("reorder_tf")
class StackedDecoder(Decoder):
    """GRU, attention, GRU, attention and a feed-forward layer, each normalised and added to its input.

    The first GRU reads the previous piece before attention is asked. The second remembers what has been
    attended to. No GRU waits for its own attention, so training attends for all steps at once.
    """

    def __init__(
        self, width: int, attention_units: int, heads: int = 4, dropout: float = 0.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.width, self.attention_units, self.heads, self.dropout = width, attention_units, heads, dropout
        policy = {"dtype": self.dtype_policy}
        self.grus = [HoistedGRU(width, **policy) for _ in range(_BLOCKS)]
        self.lookups = [Projection(attention_units + width, **policy) for _ in range(_BLOCKS)]
        self.attentions = [AdditiveAttention(attention_units, heads, **policy) for _ in range(_BLOCKS)]
        self.norms = [keras.layers.LayerNormalization(**policy) for _ in range(2 * _BLOCKS + 2)]
        self.widen = Projection(2 * width, "relu", **policy)
        self.narrow = Projection(width, **policy)
        self.drop = ByteDropout(dropout, **policy)

    def build(self, inputs_shape: tuple, memory_shape: tuple) -> None:
        layer: keras.layers.Layer
        for layer in (*self.grus, *self.attentions, *self.norms, self.widen):
            layer.build(inputs_shape)
        for layer in self.lookups:
            layer.build(memory_shape)
        self.narrow.build((None, None, 2 * self.width))

    def call(
        self, inputs: tf.Tensor, memory: tf.Tensor, present: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        recur = [partial(gru.__call__, training=training) for gru in self.grus]
        attend = [partial(layer.__call__, present=present) for layer in self.attentions]
        output, attention, _ = self._run(inputs, self._keys_and_values(memory), recur, attend, training)
        return output, attention

    def start(self, memory: tf.Tensor, first: tf.Tensor) -> tuple[Context, tf.Tensor]:
        state = tf.zeros((tf.shape(first)[0], _BLOCKS * self.width), memory.dtype)
        return self._keys_and_values(memory), state

    def inputs_of(self, embedded: tf.Tensor) -> tuple[tf.Tensor, ...]:
        return embedded, self.grus[0].project(normalized(self.norms[0], embedded))

    def step(
        self, inputs: tuple[tf.Tensor, ...], state: tf.Tensor, context: Context, places: Places
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        (embedded, projected), (first, second) = inputs, tf.split(state, _BLOCKS, -1)
        recur = lambda _: self.grus[0].advance(projected, first), partial(self.grus[1].step, state=second)
        attend = [partial(layer.attend, places=places) for layer in self.attentions]
        output, attention, states = self._run(embedded, context, recur, attend, False)
        return output, attention, tf.concat(states, -1)

    def _keys_and_values(self, memory: tf.Tensor) -> Context:
        sizes = [self.attention_units, self.width]
        return tuple(part for lookup in self.lookups for part in tf.split(lookup(memory), sizes, -1))

    def _run(
        self,
        x: tf.Tensor,
        context: Context,
        recur: Sequence[Callable],
        attend: Sequence[Callable],
        training: bool,
    ) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
        norms = [partial(normalized, layer, training=training) for layer in self.norms]
        states = []
        for block in range(_BLOCKS):
            states.append(recur[block](norms[2 * block](x)))
            x += self.drop(states[-1], training=training)
            keys, values = context[2 * block : 2 * block + 2]
            attended, attention = attend[block](norms[2 * block + 1](x), keys, values)
            x += self.drop(attended, training=training)
        x += self.drop(self.narrow(self.widen(norms[-2](x))), training=training)
        return norms[-1](x), attention, states

    def get_config(self) -> dict[str, Any]:
        sizes = {"width": self.width, "attention_units": self.attention_units, "heads": self.heads}
        return {**super().get_config(), **sizes, "dropout": self.dropout}


@keras.saving.register_keras_serializable("reorder_tf")
class PaperDecoder(Decoder):
    """One GRU and a maxout readout. Attention is asked with the previous state alone."""

    def __init__(
        self, width: int, units: int, attention_units: int, dropout: float = 0.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.width, self.units, self.attention_units, self.dropout = width, units, attention_units, dropout
        policy = {"dtype": self.dtype_policy}
        self.bridge = Projection(units, "tanh", **policy)
        self.keys = Projection(attention_units, **policy)
        self.attention = AdditiveAttention(attention_units, **policy)
        self.gru = HoistedGRU(units, **policy)
        self.readout = Projection(2 * width, **policy)
        self.drop = keras.layers.Dropout(dropout, **policy)

    def build(self, inputs_shape: tuple, memory_shape: tuple) -> None:
        self.bridge.build(memory_shape)
        self.keys.build(memory_shape)
        self.attention.build((None, None, self.units))
        self.gru.build((None, None, self.width + memory_shape[-1]))
        self.readout.build((None, None, self.units + self.width + memory_shape[-1]))

    def call(
        self, inputs: tf.Tensor, memory: tf.Tensor, present: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        context, state = self.start(memory, memory[:, 0])

        def advance(last: tuple[tf.Tensor, ...], piece: tf.Tensor) -> tuple[tf.Tensor, ...]:
            attended, attention = self.attention(last[2], *context, present)
            return attended, attention, self.gru.step(tf.concat([piece, attended], -1), last[2])

        first = tf.zeros_like(memory[:, :1]), tf.zeros_like(present[:, None], tf.float32), state[:, None]
        steps = tf.scan(advance, tf.transpose(inputs, (1, 0, 2))[:, :, None], first)
        attended, attention, states = (tf.transpose(part[:, :, 0], (1, 0, 2)) for part in steps)
        return self._output(states, inputs, attended, training), attention

    def start(self, memory: tf.Tensor, first: tf.Tensor) -> tuple[Context, tf.Tensor]:
        # Beside the first word stands the backward GRU's last state, which has read the whole sentence.
        return (self.keys(memory), memory), self.bridge(first)

    def step(
        self, inputs: tuple[tf.Tensor, ...], state: tf.Tensor, context: Context, places: Places
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        (embedded,), (keys, values) = inputs, context
        attended, attention = self.attention.attend(state, keys, values, places)
        state = self.gru.step(tf.concat([embedded, attended], -1), state)
        return self._output(state, embedded, attended, False), attention, state

    def _output(self, state: tf.Tensor, inputs: tf.Tensor, attended: tf.Tensor, training: bool) -> tf.Tensor:
        seen = self.drop(tf.concat([state, inputs, attended], -1), training=training)
        return tf.maximum(*tf.split(self.readout(seen), 2, -1))

    def get_config(self) -> dict[str, Any]:
        sizes = {"width": self.width, "units": self.units, "attention_units": self.attention_units}
        return {**super().get_config(), **sizes, "dropout": self.dropout}
