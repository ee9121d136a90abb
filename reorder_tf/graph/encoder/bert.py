"""BERT (Devlin et al. 2019), frozen, with its matrices in int8."""

import numpy as np
import tensorflow as tf

from reorder_tf.pretrained.encoder import Encoder, Quantized


def frozen(values: np.ndarray) -> tf.Variable:
    """A constant would be copied into the graph's own file."""
    return tf.Variable(values, trainable=False)


class Dense(tf.Module):
    """The named layers of a checkpoint, side by side."""

    def __init__(self, checkpoint: Encoder, *names: str) -> None:
        super().__init__()
        weight, bias = (
            np.concatenate([checkpoint.tensor(f"{name}.{part}") for name in names])
            for part in ("weight", "bias")
        )
        values, scales = Quantized.of(weight)
        self._values, self._scales, self._bias = map(frozen, (values.T, scales, bias))

    def __call__(self, inputs: tf.Tensor) -> tf.Tensor:
        return inputs @ tf.cast(self._values, tf.float32) * self._scales + self._bias


class _Norm(tf.Module):
    def __init__(self, checkpoint: Encoder, name: str) -> None:
        super().__init__()
        self._scale, self._bias = (
            frozen(checkpoint.tensor(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")
        )
        self._epsilon = checkpoint.epsilon

    def __call__(self, inputs: tf.Tensor) -> tf.Tensor:
        centred = inputs - tf.reduce_mean(inputs, 1, keepdims=True)
        variance = tf.reduce_mean(tf.square(centred), 1, keepdims=True)
        return centred * tf.math.rsqrt(variance + self._epsilon) * self._scale + self._bias


class _BertLayer(tf.Module):
    def __init__(self, checkpoint: Encoder, name: str) -> None:
        super().__init__()
        self._heads, self._size = checkpoint.heads, checkpoint.width // checkpoint.heads
        self._inputs = Dense(
            checkpoint, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        )
        self._mix = Dense(checkpoint, f"{name}.attention.output.dense")
        self._mixed = _Norm(checkpoint, f"{name}.attention.output")
        self._widen = Dense(checkpoint, f"{name}.intermediate.dense")
        self._narrow = Dense(checkpoint, f"{name}.output.dense")
        self._output = _Norm(checkpoint, f"{name}.output")

    def __call__(self, states: tf.Tensor, token: tf.Tensor, present: tf.Tensor) -> tf.Tensor:
        """`states` [tokens, width] hold no padding. Only attention lays them out as `token` does."""
        inputs = tf.gather(tf.reshape(self._inputs(states), (-1, 3, self._heads, self._size)), token)
        query, key, value = tf.unstack(tf.transpose(inputs, (2, 0, 3, 1, 4)), 3)  # [texts, heads, time, size]
        scores = tf.matmul(query, key, transpose_b=True) * self._size**-0.5
        attended = tf.nn.softmax(tf.where(present[:, None, None], scores, -1e9)) @ value
        attended = tf.gather_nd(tf.transpose(attended, (0, 2, 1, 3)), tf.where(present))
        states = self._mixed(states + self._mix(tf.reshape(attended, (-1, self._heads * self._size))))
        return self._output(states + self._narrow(tf.nn.gelu(self._widen(states))))


class Bert(tf.Module):
    """The first `layers` of a checkpoint, with only these `rows` of its table."""

    def __init__(self, checkpoint: Encoder, rows: np.ndarray, layers: int) -> None:
        super().__init__()
        self._table, self._scales = map(frozen, checkpoint.table(rows))
        positions, kinds = (
            checkpoint.tensor(f"embeddings.{name}_embeddings.weight") for name in ("position", "token_type")
        )
        self._positions, self.most_tokens = frozen(positions + kinds[0]), len(positions)
        self._embedded = _Norm(checkpoint, "embeddings")
        self._layers = [_BertLayer(checkpoint, f"encoder.layer.{number}") for number in range(layers)]

    def __call__(self, ids: tf.Tensor, present: tf.Tensor, layers: int) -> tf.Tensor:
        """The states [tokens, width] of the `present` among `ids` [texts, time], after so many `layers`."""
        places = tf.where(present)
        ids = tf.gather_nd(ids, places)
        embedded = tf.cast(tf.gather(self._table, ids), tf.float32) * tf.gather(self._scales, ids)[:, None]
        states = self._embedded(embedded + tf.gather(self._positions, places[:, 1]))
        token = tf.scatter_nd(places, tf.range(tf.size(ids)), tf.shape(present, tf.int64))
        for layer in self._layers[:layers]:
            states = layer(states, token, present)
        return states
