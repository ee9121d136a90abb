"""Additive attention (Bahdanau et al. 2015)."""

from typing import Any

import keras
import tensorflow as tf

from reorder_tf.layers.projection import Projection

_ABSENT = -1e9


@keras.saving.register_keras_serializable("reorder_tf")
class AdditiveAttention(keras.layers.Layer):
    """Scores each key with v . tanh(W query + key). Heads share out the units and the values' width.

    Returns the context [batch, queries, width] and the first head's weights [batch, queries, source].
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

    def step(
        self, queries: tf.Tensor, keys: tf.Tensor, values: tf.Tensor, present: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The same as `call`, and quicker for a search, which has few queries and much padding."""
        (batch, source, width), beam = keras.ops.shape(values), tf.shape(queries)[1]
        places = tf.cast(tf.where(present), tf.int32)
        sums = tf.gather(self.query(queries), places[:, 0]) + tf.gather_nd(
            keys, tf.repeat(places[:, None], beam, 1)
        )
        scores = tf.scatter_nd(places, self._score(sums), (batch, source, beam, self.heads))
        weights = _weights(tf.transpose(scores, (0, 3, 2, 1)), present)
        # Weighing the whole width with every head costs less than transposing the values.
        weighed = tf.reshape(tf.cast(weights, values.dtype), (batch, self.heads * beam, source)) @ values
        shares = [
            tf.split(own, self.heads, 2)[head] for head, own in enumerate(tf.split(weighed, self.heads, 1))
        ]
        return tf.reshape(tf.concat(shares, 2), (batch, beam, width)), weights[:, 0]

    def _score(self, sums: tf.Tensor) -> tf.Tensor:
        own_units = tf.repeat(tf.eye(self.heads, dtype=sums.dtype), self.units // self.heads, axis=0)
        return tf.tensordot(tf.tanh(sums), own_units * tf.cast(self.vector, sums.dtype)[:, None], 1)

    def compute_output_shape(self, queries_shape: tuple, values_shape: tuple) -> tuple:
        return (*queries_shape[:2], values_shape[-1]), (*queries_shape[:2], values_shape[1])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "heads": self.heads}


def _weights(scores: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
    return tf.nn.softmax(tf.where(present[:, None, None], tf.cast(scores, tf.float32), _ABSENT))
