"""The decoder that the paper takes from Bahdanau et al. (2015)."""

from typing import Any

import keras
import tensorflow as tf

from reorder_tf.layers.attention import AdditiveAttention, Places
from reorder_tf.layers.decoder import Context, Decoder
from reorder_tf.layers.gru import HoistedGRU
from reorder_tf.layers.projection import Projection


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
