"""How much of each source piece a translation leaves out, by attention and by the aligner's table."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.layers.embedding import unhinted
from reorder_tf.text.piece_table import PieceTable
from reorder_tf.text.subwords import PAD


class Omissions(NamedTuple):
    """Each is [hypotheses, source], from 0 to 1, and high only for a piece that usually has a translation."""

    unmatched: tf.Tensor  # None of its usual translations is there.
    dropped: tf.Tensor  # Nor was it attended to.


def omissions(
    table: PieceTable | None, source: tf.Tensor, pieces: tf.Tensor, attention: tf.Tensor
) -> Omissions:
    """`source` and the summed `attention` are [hypotheses, source], and `pieces` is [hypotheses, time]."""
    if table is None:
        return Omissions(tf.zeros_like(attention), tf.zeros_like(attention))
    source = unhinted(source)
    size, candidates = table.pieces.max() + 1, tf.gather(table.pieces, source)
    written = tf.raw_ops.DenseBincount(input=pieces, size=size, weights=tf.zeros(0), binary_output=True)
    present = (tf.gather(written, candidates, batch_dims=1) > 0) & (candidates != PAD)
    unmatched = tf.where(tf.reduce_any(present, 2), 0.0, tf.gather(table.need, source))
    return Omissions(unmatched, unmatched * tf.nn.relu(1 - attention))
