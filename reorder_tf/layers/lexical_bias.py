"""Lets the decoder copy a source piece, or take its translation from the aligner's table."""

from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.layers.basic import Projection
from reorder_tf.layers.embedding import unhinted
from reorder_tf.text.piece_table import CANDIDATES, PieceTable
from reorder_tf.text.subwords import FACTOR, PAD, REQUIRED

_RAREST_SHARE, _COPY_STRENGTH = 0.02, 3.0
_SLOTS = CANDIDATES + 2


class Lexical(NamedTuple):
    """The candidates of each sentence's pieces."""

    pieces: tf.Tensor  # [sentences, slots * source]
    strengths: tf.Tensor  # [sentences, slots, source]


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
        pieces, strengths = self._candidates(tf.cast(source, tf.int32)[:, None])
        gains = attention[..., None] * self._gates(output)[:, :, None] * strengths
        places = tf.reshape(tf.range(batch * time), (batch, time, 1, 1)) * logits.shape[-1] + pieces
        flat = tf.tensor_scatter_nd_add(
            tf.reshape(logits, [-1]), tf.reshape(places, (-1, 1)), tf.reshape(gains, [-1])
        )
        return tf.reshape(flat, keras.ops.shape(logits))

    def start(self, source: tf.Tensor) -> Lexical:
        """For a search of `source` [sentences, source]."""
        pieces, strengths = (tf.transpose(part, (0, 2, 1)) for part in self._candidates(source))
        return Lexical(tf.reshape(pieces, (tf.shape(source)[0], -1)), strengths)

    def step(self, logits: tf.Tensor, output: tf.Tensor, attention: tf.Tensor, lexical: Lexical) -> tf.Tensor:
        """As `call`, but each has one row for each hypothesis, and no time."""
        gains = attention[:, None] * self._gates(output)[..., None] * lexical.strengths
        gains = tf.reshape(gains, tf.shape(lexical.pieces))
        return logits + tf.raw_ops.DenseBincount(input=lexical.pieces, size=logits.shape[-1], weights=gains)

    def _gates(self, output: tf.Tensor) -> tf.Tensor:
        return tf.gather(self.gates(output), [0] * CANDIDATES + [1, 1], axis=-1)

    def _candidates(self, source: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The pieces that each of `source` raises, and how strongly: [..., slots]."""
        if self.hint_pieces:
            # A word's usual translations get no help against its hint.
            hinted = self.vocabulary - self.hint_pieces + source % FACTOR
            source = tf.where(source < REQUIRED, unhinted(source), hinted)
        pieces = tf.cast(tf.gather(self.pieces.value, source), tf.int32)
        return pieces, tf.gather(self.strengths.value, source)

    def compute_output_spec(self, logits: keras.KerasTensor, *_: keras.KerasTensor) -> keras.KerasTensor:
        return keras.KerasTensor(logits.shape, "float32")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "vocabulary": self.vocabulary, "hint_pieces": self.hint_pieces}
