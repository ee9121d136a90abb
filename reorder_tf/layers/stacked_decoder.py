"""The default decoder."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import tensorflow as tf

from reorder_tf.layers.attention import AdditiveAttention
from reorder_tf.layers.decoder import Context, Decoder
from reorder_tf.layers.gru import HoistedGRU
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
        self.drop = keras.layers.Dropout(dropout, **policy)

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
        context, _ = self.start(memory, present)
        output, attention, _ = self._run(
            inputs,
            context,
            lambda block, x: self.grus[block](x, training=training),
            self.attentions,
            training,
        )
        return output, attention

    def start(self, memory: tf.Tensor, present: tf.Tensor) -> tuple[Context, tf.Tensor]:
        keys_and_values = [
            part
            for lookup in self.lookups
            for part in tf.split(lookup(memory), [self.attention_units, self.width], -1)
        ]
        return (present, *keys_and_values), tf.zeros(
            (tf.shape(memory)[0], _BLOCKS * self.width), memory.dtype
        )

    def step(
        self, inputs: tf.Tensor, state: tf.Tensor, context: Context
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        before, attend = tf.split(state, _BLOCKS, -1), [layer.step for layer in self.attentions]
        output, attention, after = self._run(
            inputs, context, lambda block, x: self.grus[block].step(x, before[block]), attend, False
        )
        return output, attention, tf.concat(after, -1)

    def _run(
        self,
        x: tf.Tensor,
        context: Context,
        recur: Callable[[int, tf.Tensor], tf.Tensor],
        attend: Sequence[Callable],
        training: bool,
    ) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
        present, *keys_and_values = context
        states = []
        for block in range(_BLOCKS):
            states.append(recur(block, self.norms[2 * block](x)))
            x += self.drop(states[-1], training=training)
            keys, values = keys_and_values[2 * block : 2 * block + 2]
            attended, attention = attend[block](self.norms[2 * block + 1](x), keys, values, present)
            x += self.drop(attended, training=training)
        x += self.drop(self.narrow(self.widen(self.norms[-2](x))), training=training)
        return self.norms[-1](x), attention, states

    def get_config(self) -> dict[str, Any]:
        sizes = {"width": self.width, "attention_units": self.attention_units, "heads": self.heads}
        return {**super().get_config(), **sizes, "dropout": self.dropout}
