"""The default decoder."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import keras
import tensorflow as tf

from reorder_tf.layers.attention import AdditiveAttention, Places
from reorder_tf.layers.decoder import Context, Decoder
from reorder_tf.layers.dropout import ByteDropout
from reorder_tf.layers.gru import HoistedGRU
from reorder_tf.layers.normalization import normalized
from reorder_tf.layers.projection import Projection

_BLOCKS = 2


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
