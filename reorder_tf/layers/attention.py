"""Additive attention (Bahdanau et al. 2015)."""

from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.layers.basic import Projection, times

_ABSENT = -1e9


class Places(NamedTuple):
    """The source positions that a list of hypotheses can attend to, without the padding. All are int64."""

    hypothesis: tf.Tensor  # [places]
    row: tf.Tensor  # [places] of the keys and the values
    cell: tf.Tensor  # [places] among all hypotheses' positions
    number: tf.Tensor  # [hypotheses, source] each position's place, from 1, or 0 for padding

    @classmethod
    def of(cls, rows: tf.Tensor) -> "Places":
        """`rows` is [hypotheses, source], with 0 for padding."""
        listed = tf.reshape(rows, [-1])
        cell, width = tf.reshape(tf.where(listed), [-1]), tf.gather(tf.shape(rows, tf.int64), 1)
        return cls(cell // width, tf.gather(listed, cell), cell, numbered(rows))


def numbered(present: tf.Tensor) -> tf.Tensor:
    """Counts through the positions of [batch, source] from 1, and leaves those that are 0."""
    present = tf.sign(present)
    return present * tf.reshape(tf.cumsum(tf.reshape(present, [-1])), tf.shape(present))


@keras.saving.register_keras_serializable("reorder_tf")
class AdditiveAttention(keras.layers.Layer):
    """Scores each key with v . tanh(W query + key). Heads share out the units and the values' width.

    It takes queries [batch, queries, size], keys [batch, source, units], values [batch, source, width] and
    `present` [batch, source], and returns the context [batch, queries, width] and the first head's weights
    [batch, queries, source].
    """

    def __init__(self, units: int, heads: int = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if units % heads:
            raise ValueError(f"units must be a multiple of heads, got {units} and {heads}")
        self.units, self.heads = units, heads
        self.query = Projection(units, dtype=self.dtype_policy)

    def build(self, queries_shape: tuple) -> None:
        self.query.build(queries_shape)
        share = self.units // self.heads
        self.vector = self.add_weight(
            (self.units,), keras.initializers.RandomNormal(0, share**-0.5), name="vector"
        )

    def call(
        self, queries: tf.Tensor, keys: tf.Tensor, values: tf.Tensor, present: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        scores = self._score(self.query(queries)[:, :, None] + keys[:, None])
        weights = _weights(tf.transpose(scores, (0, 3, 1, 2)), present)
        batch, source, width = keras.ops.shape(values)
        shares = tf.reshape(values, (batch, source, self.heads, width // self.heads))
        context = tf.einsum("bhqs,bshw->bqhw", tf.cast(weights, values.dtype), shares)
        return tf.reshape(context, (batch, keras.ops.shape(queries)[1], width)), weights[:, 0]

    def attend(
        self, queries: tf.Tensor, keys: tf.Tensor, values: tf.Tensor, places: Places
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """For a search, with a query for each hypothesis: [hypotheses, width] and [hypotheses, source].

        The `keys` and `values` of all sentences are [rows, units or width].
        """
        sums = tf.gather(self.query(queries), places.hypothesis) + tf.gather(keys, places.row)
        context, weights = attend_places(self._score(sums), values, places)
        return context, tf.gather(weights, 0)

    def _score(self, sums: tf.Tensor) -> tf.Tensor:
        head_of_unit = tf.constant(np.eye(self.heads).repeat(self.units // self.heads, 0), sums.dtype)
        return times(tf.tanh(sums), head_of_unit * tf.cast(self.vector, sums.dtype)[:, None])

    def compute_output_shape(self, queries_shape: tuple, values_shape: tuple) -> tuple:
        return (*queries_shape[:2], values_shape[-1]), (*queries_shape[:2], values_shape[1])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "heads": self.heads}


def attend_places(scores: tf.Tensor, values: tf.Tensor, places: Places) -> tuple[tf.Tensor, tf.Tensor]:
    """Weighs `values` [rows, width] by `scores` [places, heads].

    Returns the context [hypotheses, width] and the weights [heads, hypotheses, source].
    """
    heads, width = scores.shape[-1], values.shape[-1]
    padded = tf.pad(scores, [[1, 0], [0, 0]], constant_values=_ABSENT)
    weights = tf.nn.softmax(tf.transpose(tf.gather(padded, places.number), (2, 0, 1)))
    # A sparse matrix, with a row for each head of each hypothesis and a column for each head of each value.
    values, head = tf.reshape(values, (-1, width // heads)), np.arange(heads)[:, None]
    count, columns = (tf.gather(tf.shape(part, tf.int64), 0) for part in (places.number, values))
    cells = tf.stack([head * count + places.hypothesis, places.row * heads + head], 2)
    listed = tf.gather(tf.reshape(weights, (heads, -1)), places.cell, axis=1)
    with tf.device("CPU"):  # There the CSR form is multiplied five times as fast as a SparseTensor.
        matrix = tf.raw_ops.SparseTensorToCSRSparseMatrix(
            indices=tf.reshape(cells, (-1, 2)),
            values=tf.reshape(listed, [-1]),
            dense_shape=tf.stack([heads * count, columns]),
        )
        by_head = tf.reshape(tf.raw_ops.SparseMatrixMatMul(a=matrix, b=values), (heads, -1, width // heads))
    return tf.reshape(tf.transpose(by_head, (1, 0, 2)), (-1, width)), weights


def _weights(scores: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
    return tf.nn.softmax(tf.where(present[:, None, None], tf.cast(scores, tf.float32), _ABSENT))
