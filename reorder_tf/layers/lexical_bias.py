"""Lets the decoder copy a source piece, or take its translation from the aligner's table."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.layers.hints import unhinted
from reorder_tf.layers.projection import Projection
from reorder_tf.text.hints import FACTOR, REQUIRED
from reorder_tf.text.piece_table import CANDIDATES, PieceTable
from reorder_tf.text.subwords import PAD

_RAREST_SHARE, _COPY_STRENGTH = 0.02, 3.0
_SLOTS = CANDIDATES + 2


@keras.saving.register_keras_serializable("reorder_tf")
class LexicalBias(keras.layers.Layer):
    """Raises the logits of the attended source pieces' candidates (after Arthur et al. 2016).

    One gate, from the decoder's output, weighs the table's candidates, and one the copies.
    The last `hint_pieces` of its `vocabulary` rows are for the pieces of hints.
    """

    def __init__(self, vocabulary: int, hint_pieces: int = 0, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float32"})
        self.vocabulary, self.hint_pieces = vocabulary, hint_pieces
        # Floats hold the ids exactly, and survive the averaging of weights.
        self.pieces = self.add_weight((vocabulary, _SLOTS), "zeros", trainable=False, name="pieces")
        self.strengths = self.add_weight((vocabulary, _SLOTS), "zeros", trainable=False, name="strengths")
        self.gates = Projection(2, "softplus", kernel_initializer="zeros", dtype="float32")

    def build(self, logits_shape: tuple, output_shape: tuple) -> None:
        self.gates.build(output_shape)

    def fill(self, table: PieceTable) -> None:
        self.pieces.assign(np.concatenate([table.pieces, table.copies], 1))
        strengths = np.log1p(table.shares / _RAREST_SHARE), _COPY_STRENGTH * (table.copies != PAD)
        self.strengths.assign(np.concatenate(strengths, 1))

    def call(
        self, logits: tf.Tensor, output: tf.Tensor, attention: tf.Tensor, source: tf.Tensor
    ) -> tf.Tensor:
        """`source` is [batch, source] ids. The others are [batch, time, vocabulary, width or source]."""
        batch, time = tf.shape(logits)[0], tf.shape(logits)[1]
        source = tf.cast(source, tf.int32)
        rows = tf.reshape(tf.range(batch * time), (batch, time, 1))
        return self._raised(logits, rows, source[:, None], attention, self._gates(output)[:, :, None])

    def step(
        self, logits: tf.Tensor, output: tf.Tensor, attention: tf.Tensor, source: tf.Tensor, row: tf.Tensor
    ) -> tf.Tensor:
        """`logits` [rows, vocabulary] and `output` [rows, width]. The others are [attended places]."""
        return self._raised(logits, row, source, attention, tf.gather(self._gates(output), row))

    def _gates(self, output: tf.Tensor) -> tf.Tensor:
        return tf.gather(self.gates(output), [0] * CANDIDATES + [1, 1], axis=-1)

    def _raised(
        self, logits: tf.Tensor, row: tf.Tensor, source: tf.Tensor, attention: tf.Tensor, gates: tf.Tensor
    ) -> tf.Tensor:
        if self.hint_pieces:
            # A word's usual translations get no help against its hint.
            hinted = self.vocabulary - self.hint_pieces + source % FACTOR
            source = tf.where(source < REQUIRED, unhinted(source), hinted)
        gains = attention[..., None] * gates * tf.gather(self.strengths.value, source)
        places = row[..., None] * logits.shape[-1] + tf.cast(tf.gather(self.pieces.value, source), tf.int32)
        flat = tf.tensor_scatter_nd_add(
            tf.reshape(logits, [-1]), tf.reshape(places, (-1, 1)), tf.reshape(gains, [-1])
        )
        return tf.reshape(flat, keras.ops.shape(logits))

    def compute_output_spec(self, logits: keras.KerasTensor, *_: keras.KerasTensor) -> keras.KerasTensor:
        return keras.KerasTensor(logits.shape, "float32")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "vocabulary": self.vocabulary, "hint_pieces": self.hint_pieces}
