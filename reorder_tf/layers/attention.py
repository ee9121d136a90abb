"""Additive attention (Bahdanau et al. 2015)."""

from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.layers.basic import Projection, times

_ABSENT = -1e9


class Places(NamedTuple):
    """The source positions that a list of hypotheses can attend to, without the padding. All are int64."""

    indices: tf.Tensor  # [places, 2] hypothesis and position
    hypothesis: tf.Tensor  # [places]
    row: tf.Tensor  # [places] of the keys and the values
    shape: tf.Tensor  # Hypotheses and positions.

    @classmethod
    def of(cls, rows: tf.Tensor) -> "Places":
        """`rows` is [hypotheses, source], with 0 for padding."""
        indices = tf.where(rows)
        return cls(indices, indices[:, 0], tf.gather_nd(rows, indices), tf.shape(rows, tf.int64))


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
        return context, tf.scatter_nd(places.indices, weights[:, 0], places.shape)

    def _score(self, sums: tf.Tensor) -> tf.Tensor:
        head_of_unit = tf.constant(np.eye(self.heads).repeat(self.units // self.heads, 0), sums.dtype)
        return times(tf.tanh(sums), head_of_unit * tf.cast(self.vector, sums.dtype)[:, None])

    def compute_output_shape(self, queries_shape: tuple, values_shape: tuple) -> tuple:
        return (*queries_shape[:2], values_shape[-1]), (*queries_shape[:2], values_shape[1])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "heads": self.heads}


def attend_places(scores: tf.Tensor, values: tf.Tensor, places: Places) -> tuple[tf.Tensor, tf.Tensor]:
    """From `scores` [places, heads] to each hypothesis's weighted `values` [.., width], and the weights."""
    hypothesis, count, heads, width = places.hypothesis, places.shape[0], scores.shape[-1], values.shape[-1]
    highest = tf.math.unsorted_segment_max(scores, hypothesis, count)
    weights = tf.exp(scores - tf.gather(highest, hypothesis))
    weights /= tf.gather(tf.math.unsorted_segment_sum(weights, hypothesis, count), hypothesis)
    # Each head of each place is a row of the values, which one op weighs and adds up without a copy.
    pairs = tf.stack([hypothesis * heads, places.row * heads] * heads, 1)
    context = tf.raw_ops.SparseTensorDenseMatMul(
        a_indices=tf.reshape(pairs + np.arange(heads).repeat(2), (-1, 2)),
        a_values=tf.reshape(weights, [-1]),
        a_shape=tf.stack([count, tf.shape(values, tf.int64)[0]]) * heads,
        b=tf.reshape(values, (-1, width // heads)),
    )
    return tf.reshape(context, (-1, width)), weights


def _weights(scores: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
    return tf.nn.softmax(tf.where(present[:, None, None], tf.cast(scores, tf.float32), _ABSENT))
