"""One set of Transformer layers, which an `Architecture` makes into T5's or into those of BART's family.

Matrices are multiplied in the layer's compute type. All else stays in float32.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.layers.attention import Places, attend_places
from reorder_tf.layers.basic import ByteDropout, times
from reorder_tf.pretrained.families import Architecture

KeysAndValues = tuple[tf.Tensor, tf.Tensor]
_ABSENT = -1e9
_MIX_SPEED = 100.0  # The heads' shares must be learnt in a few hundred small steps.
_ACTIVATIONS = {
    "relu": tf.nn.relu,
    "gelu": tf.nn.gelu,
    "gelu_new": partial(tf.nn.gelu, approximate=True),
    "swish": lambda x: x * tf.sigmoid(x),
    "silu": lambda x: x * tf.sigmoid(x),
}


class _Layer(keras.layers.Layer):
    """Has its weights from the start, all zero until a pretrained model's are assigned."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "autocast": False})
        self.built = True

    def zeros(self, name: str, *shape: int, trainable: bool = True) -> keras.Variable:
        return self.add_weight(shape, "zeros", trainable=trainable, autocast=False, name=name)

    def times(self, inputs: tf.Tensor, matrix: tf.Tensor) -> tf.Tensor:
        return tf.cast(times(tf.cast(inputs, self.compute_dtype), matrix), tf.float32)


class Linear(_Layer):
    def __init__(self, inputs: int, outputs: int, has_bias: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.weight = self.zeros("weight", inputs, outputs)
        self.bias = self.zeros("bias", outputs) if has_bias else None

    def apply(self, inputs: tf.Tensor) -> tf.Tensor:
        product = self.times(inputs, tf.convert_to_tensor(self.weight))
        return product if self.bias is None else tf.nn.bias_add(product, self.bias)


class Norm(_Layer):
    def __init__(self, sizes: Architecture, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._epsilon, self.weight = sizes.epsilon, self.zeros("weight", sizes.width)
        self.bias = self.zeros("bias", sizes.width) if sizes.has_biases else None

    def apply(self, x: tf.Tensor) -> tf.Tensor:
        if self.bias is not None:
            x -= tf.reduce_mean(x, -1, keepdims=True)
        x = x * tf.math.rsqrt(tf.reduce_mean(tf.square(x), -1, keepdims=True) + self._epsilon) * self.weight
        return x if self.bias is None else tf.nn.bias_add(x, self.bias)


class Attention(_Layer):
    """Scaled dot-product attention with several heads."""

    def __init__(self, sizes: Architecture, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._sizes, inner = sizes, sizes.heads * sizes.head_size
        self.query, self.key, self.value = (
            Linear(sizes.width, inner, sizes.has_biases, **kwargs) for _ in range(3)
        )
        self.result = Linear(inner, sizes.width, sizes.has_biases, **kwargs)

    def keys_and_values(self, memory: tf.Tensor) -> KeysAndValues:
        """From [batch, places, width] to two of [batch, heads, places, head size]."""
        return self._by_head(self.key.apply(memory)), self._by_head(self.value.apply(memory))

    def attend(self, x: tf.Tensor, memory: KeysAndValues, bias: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The result [batch, time, width], and the weights [batch, heads, time, places], like `bias`."""
        weights = tf.nn.softmax(
            tf.matmul(self._by_head(self._queries(x)), memory[0], transpose_b=True) + bias
        )
        joined = tf.transpose(weights @ memory[1], (0, 2, 1, 3))
        joined = tf.reshape(joined, (*keras.ops.shape(x)[:2], self.result.weight.shape[0]))
        return self.result.apply(joined), weights

    def attend_places(
        self, x: tf.Tensor, memory: KeysAndValues, places: Places
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """For a search, in which `x` is [hypotheses, 1, width], and `memory` has a row for each source piece.

        The weights are [heads, hypotheses, source].
        """
        queries = tf.gather(tf.squeeze(self._queries(x), 1), places.hypothesis)
        products = queries * tf.gather(memory[0], places.row)
        scores = tf.reduce_sum(tf.reshape(products, (-1, self._sizes.heads, self._sizes.head_size)), 2)
        context, weights = attend_places(scores, memory[1], places)
        return self.result.apply(context)[:, None], weights

    def _queries(self, x: tf.Tensor) -> tf.Tensor:
        queries, scale = self.query.apply(x), self._sizes.attention_scale
        return queries if scale == 1 else queries * scale

    def _by_head(self, x: tf.Tensor) -> tf.Tensor:
        shape = *keras.ops.shape(x)[:2], self._sizes.heads, self._sizes.head_size
        return tf.transpose(tf.reshape(x, shape), (0, 2, 1, 3))


# Gives a block's result and weights, from its attention to the source and that attention's input.
AttendSource = Callable[[Attention, tf.Tensor], tuple[tf.Tensor, tf.Tensor]]


class Block(_Layer):
    """Attention to its own inputs, then in a decoder to the source, and a feed-forward layer."""

    def __init__(self, sizes: Architecture, reads_source: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._sizes, widening = sizes, (sizes.width, sizes.inner_width, sizes.has_biases)
        self.attention, self.attention_norm = Attention(sizes, **kwargs), Norm(sizes, **kwargs)
        if reads_source:
            self.source_attention, self.source_norm = Attention(sizes, **kwargs), Norm(sizes, **kwargs)
        if sizes.is_gated:
            self.gate, self.gated = (Linear(*widening, **kwargs) for _ in range(2))
        else:
            self.widen = Linear(*widening, **kwargs)
        self.narrow = Linear(sizes.inner_width, sizes.width, sizes.has_biases, **kwargs)
        self.feed_forward_norm = Norm(sizes, **kwargs)

    def apply(
        self,
        x: tf.Tensor,
        bias: tf.Tensor,
        drop: Callable[[tf.Tensor], tf.Tensor],
        past: KeysAndValues | None = None,
        attend_source: AttendSource | None = None,
    ) -> tuple[tf.Tensor, KeysAndValues, tf.Tensor | None]:
        """The output, the `past` with this input added, and the weights of the attention to the source."""
        norm_first, weights = self._sizes.norm_first, None

        def before(norm: Norm) -> tf.Tensor:
            return norm.apply(x) if norm_first else x

        def added(norm: Norm, change: tf.Tensor) -> tf.Tensor:
            return x + drop(change) if norm_first else norm.apply(x + drop(change))

        keys, values = self.attention.keys_and_values(inputs := before(self.attention_norm))
        if past:
            keys, values = tf.concat([past[0], keys], 2), tf.concat([past[1], values], 2)
        x = added(self.attention_norm, self.attention.attend(inputs, (keys, values), bias)[0])
        if attend_source:
            attended, weights = attend_source(self.source_attention, before(self.source_norm))
            x = added(self.source_norm, attended)
        x = added(self.feed_forward_norm, self._feed_forward(before(self.feed_forward_norm)))
        return x, (keys, values), weights

    def _feed_forward(self, x: tf.Tensor) -> tf.Tensor:
        activation = _ACTIVATIONS[self._sizes.activation]
        if self._sizes.is_gated:
            return self.narrow.apply(activation(self.gate.apply(x)) * self.gated.apply(x))
        return self.narrow.apply(activation(self.widen.apply(x)))


class Stack(_Layer):
    """What encoder and decoder share. Each reads `prompt_size` learnt vectors before its input."""

    is_decoder: bool

    def __init__(
        self, architecture: dict[str, Any], prompt_size: int = 0, dropout: float = 0.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.sizes = sizes = Architecture(**architecture)
        self.prompt_size, self.dropout, policy = prompt_size, dropout, {"dtype": self.dtype_policy}
        layers = sizes.decoder_layers if self.is_decoder else sizes.encoder_layers
        self.blocks = [Block(sizes, self.is_decoder, **policy) for _ in range(layers)]
        self.drop = ByteDropout(dropout, dtype="float32")
        if prompt_size:
            self.prompt = self.zeros("prompt", prompt_size, sizes.width)
        if sizes.positions:
            self.positions = self.zeros("positions", sizes.positions, sizes.width, trainable=False)
        if sizes.buckets:
            self.distances = self.zeros("distances", sizes.buckets, sizes.heads)
        if sizes.norms_embeddings:
            self.embedding_norm = Norm(sizes, **policy)
        if sizes.norm_first:
            self.last_norm = Norm(sizes, **policy)

    def prompted(self, embedded: tf.Tensor) -> tf.Tensor:
        """[batch, prompt + time, width]."""
        embedded = tf.cast(embedded, tf.float32)
        if not self.prompt_size:
            return embedded
        prompt = tf.convert_to_tensor(self.prompt)[None] * self.sizes.width**0.5
        return tf.concat([tf.tile(prompt, (tf.shape(embedded)[0], 1, 1)), embedded], 1)

    def run(
        self,
        x: tf.Tensor,
        present: tf.Tensor | None = None,
        pasts: Sequence[KeysAndValues] = (),
        attend_source: Sequence[AttendSource] = (),
        training: bool = False,
    ) -> tuple[tf.Tensor, list[KeysAndValues], list[tf.Tensor]]:
        """The output, and each block's past and weights. The encoder gives what is `present` of `x`."""

        def drop(values: tf.Tensor) -> tf.Tensor:
            return self.drop(values, training=True) if training else values

        sizes, first = self.sizes, tf.shape(pasts[0][0])[2] if pasts else 0
        keys = tf.range(first + tf.shape(x)[1])
        queries = keys[first:]
        x *= sizes.input_scale
        if sizes.positions:
            x += tf.gather(self.positions, tf.minimum(queries, sizes.positions - 1))
        x = drop(self.embedding_norm.apply(x) if sizes.norms_embeddings else x)

        distances = keys - queries[:, None]
        bias = tf.where(distances <= 0 if present is None else present[:, None, None], 0.0, _ABSENT)
        if sizes.buckets:
            within = tf.clip_by_value(distances, -sizes.farthest, sizes.farthest) + sizes.farthest
            bias += tf.transpose(tf.gather(self.distances, tf.gather(self._buckets(), within)), (2, 0, 1))
        new_pasts, weights = [], []
        for block, past, attend in zip_longest(self.blocks, pasts, attend_source):
            x, past, block_weights = block.apply(x, bias, drop, past, attend)
            new_pasts.append(past)
            weights.append(block_weights)
        return drop(self.last_norm.apply(x)) if sizes.norm_first else x, new_pasts, weights

    def _buckets(self) -> np.ndarray:
        """T5's, for each distance up to the farthest both ways. Near ones have a bucket each."""
        farthest, count = self.sizes.farthest, self.sizes.buckets // (1 if self.is_decoder else 2)
        distances, near = np.arange(-farthest, farthest + 1), count // 2
        far = np.log(np.maximum(abs(distances), near) / near) / np.log(farthest / near) * (count - near)
        buckets = np.minimum(np.minimum(abs(distances), near) + (far + 1e-6).astype(int), count - 1)
        return (buckets + (0 if self.is_decoder else count * (distances > 0))).astype(np.int32)

    def get_config(self) -> dict[str, Any]:
        settings = {"prompt_size": self.prompt_size, "dropout": self.dropout}
        return {**super().get_config(), "architecture": self.sizes.model_dump(), **settings}


@keras.saving.register_keras_serializable("reorder_tf")
class TransformerEncoder(Stack):
    """From embedded pieces [batch, source, width] and `present` to the states, the prompt's first."""

    is_decoder = False

    def call(self, embedded: tf.Tensor, present: tf.Tensor, training: bool = False) -> tf.Tensor:
        present = tf.pad(present, [[0, 0], [self.prompt_size, 0]], constant_values=True)
        return self.run(self.prompted(embedded), present, training=training)[0]

    def compute_output_spec(
        self, embedded: keras.KerasTensor, present: keras.KerasTensor
    ) -> keras.KerasTensor:
        return keras.KerasTensor(embedded.shape, "float32")


@keras.saving.register_keras_serializable("reorder_tf")
class TransformerDecoder(Stack):
    """Gives the output [batch, time, width] and the attention [batch, time, source].

    That attention is a learnt mixture of all heads', so that guided alignment finds the heads that align.
    """

    is_decoder = True

    def __init__(self, *arguments: Any, **kwargs: Any) -> None:
        super().__init__(*arguments, **kwargs)
        self.head_shares = self.zeros("head_shares", len(self.blocks) * self.sizes.heads)

    def call(
        self, embedded: tf.Tensor, memory: tf.Tensor, present: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        memory = tf.cast(memory, tf.float32)
        prompt = tf.shape(memory)[1] - tf.shape(present)[1]  # The encoder's.
        bias = tf.pad(tf.where(present, 0.0, _ABSENT), [[0, 0], [prompt, 0]])[:, None, None]

        def attend(layer: Attention, x: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            return layer.attend(x, layer.keys_and_values(memory), bias)

        attend_source = [attend] * len(self.blocks)
        output, _, weights = self.run(self.prompted(embedded), None, (), attend_source, training)
        mixed = tf.reduce_sum(tf.concat(weights, 1) * self._shares()[:, None, None], 1)
        return output[:, self.prompt_size :], normalized_attention(mixed[:, self.prompt_size :, prompt:])

    def step(
        self, x: tf.Tensor, pasts: Sequence[KeysAndValues], source: Sequence[KeysAndValues], places: Places
    ) -> tuple[tf.Tensor, list[KeysAndValues], tf.Tensor]:
        """`call` for one vector of each hypothesis. The attention is [hypotheses, prompt + source]."""
        attend_source = [partial(_attend_places, memory, places) for memory in source]
        output, pasts, weights = self.run(x[:, None], None, pasts, attend_source)
        mixed = tf.reduce_sum(tf.concat(weights, 0) * self._shares()[:, None, None], 0)
        return tf.squeeze(output, 1), pasts, mixed

    def _shares(self) -> tf.Tensor:
        return tf.nn.softmax(_MIX_SPEED * tf.convert_to_tensor(self.head_shares))

    def compute_output_spec(
        self, embedded: keras.KerasTensor, memory: keras.KerasTensor, present: keras.KerasTensor
    ) -> tuple[keras.KerasTensor, keras.KerasTensor]:
        attention = keras.KerasTensor((*embedded.shape[:2], present.shape[1]), "float32")
        return keras.KerasTensor(embedded.shape, "float32"), attention


@keras.saving.register_keras_serializable("reorder_tf")
class PieceEmbedding(_Layer):
    """As `TiedEmbedding`, but only the first `learnt` pieces are trained, and not the pretrained ones.

    Each piece is a column, since a few rows times a transposed matrix take seven times as long.
    """

    def __init__(
        self, vocabulary: int, learnt: int, width: int, logit_scale: float, has_bias: bool, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary, self.learnt, self.width, self.logit_scale = vocabulary, learnt, width, logit_scale
        self.new = self.zeros("new", width, learnt)
        self.old = self.zeros("old", width, vocabulary - learnt, trainable=False)
        self.bias = self.zeros("bias", vocabulary, trainable=False) if has_bias else None

    def call(self, inputs: tf.Tensor, reverse: bool = False) -> tf.Tensor:
        new, old = tf.convert_to_tensor(self.new), tf.convert_to_tensor(self.old)
        if not reverse:
            ids = tf.reshape(inputs, [-1])
            new = tf.gather(new, tf.minimum(ids, self.learnt - 1), axis=1)
            old = tf.gather(old, tf.maximum(ids - self.learnt, 0), axis=1)
            vectors = tf.transpose(tf.where(ids < self.learnt, new, old)) * self.width**0.5
            return tf.reshape(vectors, (*keras.ops.shape(inputs), self.width))
        rows = tf.reshape(inputs, (-1, self.width)) * self.logit_scale
        logits = tf.concat([self.times(rows, new), self.times(rows, old)], 1)
        logits = logits if self.bias is None else tf.nn.bias_add(logits, self.bias)
        return tf.reshape(logits, (*keras.ops.shape(inputs)[:-1], self.vocabulary))

    def compute_output_spec(self, inputs: keras.KerasTensor, reverse: bool = False) -> keras.KerasTensor:
        shape = (*inputs.shape[:-1], self.vocabulary) if reverse else (*inputs.shape, self.width)
        return keras.KerasTensor(shape, "float32")

    def get_config(self) -> dict[str, Any]:
        sizes = {name: getattr(self, name) for name in ("vocabulary", "learnt", "width", "logit_scale")}
        return {**super().get_config(), **sizes, "has_bias": self.bias is not None}


def _attend_places(
    memory: KeysAndValues, places: Places, layer: Attention, x: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    return layer.attend_places(x, memory, places)


def normalized_attention(attention: tf.Tensor) -> tf.Tensor:
    """Without the share of the encoder's prompt, each row must be made to sum to 1 again."""
    return attention / (tf.reduce_sum(attention, -1, keepdims=True) + 1e-9)
