"""The three-GRU network: how it is built, and how a search steps through it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.decoding.control_flow import fold_by_length, take
from reorder_tf.layers import HintEmbedding, LexicalBias, PaperDecoder, Reading, StackedDecoder, TiedEmbedding
from reorder_tf.layers.attention import Places, numbered
from reorder_tf.layers.basic import ByteDropout, Projection
from reorder_tf.layers.decoders import Context
from reorder_tf.layers.embedding import WordVectors
from reorder_tf.layers.lexical_bias import Lexical
from reorder_tf.models.network import ENCODER, HINTS, SourceInputs, ids_input
from reorder_tf.settings import ModelSettings
from reorder_tf.text.codec import Codec
from reorder_tf.text.piece_table import PieceTable, hint_table
from reorder_tf.text.subwords import FACTOR, PAD, REQUIRED

TARGET_EMBEDDING, DECODER, BIAS = "target_embedding", "decoder", "lexical_bias"
SOURCE_EMBEDDING = "source_embedding"
EMBEDDED = "embedded"  # An input of an encoder that shares the target's embedding.
_ENCODED_PIECES = 192  # At a time. Few sentences are of more equal length, and need less padding.


def build_model(source_vocabulary: int, target_vocabulary: int, **settings: Any) -> keras.Model:
    """A network for vocabularies of these sizes. `settings` are the `model.*` keys of docs/settings.md.

    It maps the piece ids `source` [batch, source], their `order` [batch, source] and the `previous` target
    pieces [batch, time] to `logits` [batch, time, target_vocabulary] and `attention` [batch, time, source].
    """
    return _network(source_vocabulary, target_vocabulary, ModelSettings(**settings))


def build_for(codec: Codec, settings: ModelSettings) -> keras.Model:
    """The network that reads and writes `codec`'s pieces. It can copy if both sides share them.

    It takes hints if the codec has inflections, unless its decoder is the paper's.
    """
    sizes = len(codec.source_subwords), len(codec.target_subwords)
    if codec.table is None or not (codec.is_shared or codec.inflections) or settings.decoder == "paper":
        return _network(*sizes, settings, vector_width=codec.vector_width)
    # Between two alphabets there is nothing to copy, and the table alone makes translations worse.
    table = codec.table if codec.is_shared else PieceTable(*map(np.zeros_like, codec.table))
    if codec.inflections:
        table = PieceTable(*map(np.concatenate, zip(table, hint_table(codec.target_subwords), strict=True)))
    bias = LexicalBias(len(table.pieces), sizes[1] if codec.inflections else 0, name=BIAS)
    bias.fill(table)
    return _network(*sizes, settings, bias, codec.is_shared, codec.vector_width)


def _embedded_source(layers: Mapping[str, keras.layers.Layer], source: Any) -> Any:
    """What an encoder is given that has no embedding of its own. `layers` are the network's, by name."""
    target = layers[TARGET_EMBEDDING]
    if HINTS not in layers:
        return target(source)
    pieces = keras.ops.mod(source, FACTOR)
    if SOURCE_EMBEDDING not in layers:
        return layers[HINTS](source, shared := target(pieces), shared)
    is_hint = keras.ops.greater_equal(source, REQUIRED)
    as_source = layers[SOURCE_EMBEDDING](keras.ops.where(is_hint, PAD, pieces))
    return layers[HINTS](source, as_source, target(keras.ops.where(is_hint, pieces, PAD)))


def _network(
    source_vocabulary: int,
    target_vocabulary: int,
    settings: ModelSettings,
    bias: LexicalBias | None = None,
    is_shared: bool = False,
    vector_width: int = 0,
) -> keras.Model:
    inputs, previous = SourceInputs.symbolic(vector_width), ids_input("previous")
    source, named = inputs.source, inputs.by_name()
    width, dropout = settings.embedding, settings.dropout
    embedding = TiedEmbedding(target_vocabulary, width, settings.word_dropout, name=TARGET_EMBEDDING)
    layers: dict[str, Any] = {TARGET_EMBEDDING: embedding}
    if not is_shared:
        layers[SOURCE_EMBEDDING] = TiedEmbedding(
            source_vocabulary, width, settings.word_dropout, name=SOURCE_EMBEDDING
        )
    if bias and bias.hint_pieces:
        layers[HINTS] = HintEmbedding(width, name=HINTS)
    if bias:
        encoder = _encoder(None, settings, vector_width)
        memory, present = encoder([*named.values(), _embedded_source(layers, source)])
    else:
        memory, present = _encoder(layers[SOURCE_EMBEDDING], settings, vector_width)([*named.values()])
    if settings.decoder == "paper":
        decoder = PaperDecoder(width, settings.decoder_units, settings.attention_units, dropout, name=DECODER)
    else:
        decoder = StackedDecoder(width, settings.attention_units, settings.heads, dropout, name=DECODER)
    output, attention = decoder(ByteDropout(dropout)(embedding(previous)), memory, present)
    logits = embedding(output, reverse=True)
    return keras.Model(
        {**named, "previous": previous},
        {"logits": bias(logits, output, attention, source) if bias else logits, "attention": attention},
        name=settings.variant,
    )


def _encoder(embedding: TiedEmbedding | None, settings: ModelSettings, vector_width: int) -> keras.Model:
    """Without an `embedding` it is given the embedded source: Keras cannot load a layer of two models."""
    inputs = SourceInputs.symbolic(vector_width)
    present = keras.ops.not_equal(inputs.source, PAD)
    given = [] if embedding else [keras.Input((None, settings.embedding), name=EMBEDDED)]
    embedded = embedding(inputs.source) if embedding else given[0]
    if vector_width:
        embedded += WordVectors(vector_width, settings.embedding)(inputs.vectors)
    embedded = ByteDropout(settings.dropout)(embedded)

    def read(name: str, reordered: bool, **how: bool) -> keras.KerasTensor:
        return Reading(settings.encoder_units, name=name, **how)(
            embedded, present, inputs.order if reordered else None
        )

    variant = settings.variant
    readings = [read("forward", variant == "ri"), read("backward", variant == "ri", backward=True)]
    if variant in ("rl", "rpl"):
        readings.append(read("third", variant == "rl", by_word=settings.join == "by_word"))
    memory = ByteDropout(settings.dropout)(keras.layers.Concatenate()(readings))
    if settings.decoder == "stacked":
        # A short path from a word's embedding to the decoder helps rare words most.
        memory = keras.layers.LayerNormalization()(Projection(settings.embedding)(memory) + embedded)
    return keras.Model([*inputs.by_name().values(), *given], [memory, present], name=ENCODER)


class _Tables(NamedTuple):
    """What follows from a network's weights alone."""

    inputs: tuple[tf.Tensor, ...]  # [vocabulary, ...] what the decoder makes of each piece
    output: tf.Tensor  # [width, vocabulary], since a few rows times a transposed matrix are slow


class _Encoded(NamedTuple):
    """A batch of source sentences, as the decoder needs them."""

    place: tf.Tensor  # [sentences, source] each piece's row in the context, or 0 for padding
    context: Context
    lexical: Lexical | None
    tables: _Tables


class StepwiseGRU:
    """A GRU network as a `Stepwise`. If it `is_frozen`, its weights are constants of the graph."""

    def __init__(self, network: keras.Model, is_frozen: bool) -> None:
        self._layers = layers = {layer.name: layer for layer in network.layers}
        self._encoder, self._decoder, self._bias = layers[ENCODER], layers[DECODER], layers.get(BIAS)
        constants = [(weight, tf.constant(weight.numpy())) for weight in network.weights] if is_frozen else []
        self._weights = keras.StatelessScope(constants)
        self._tables = self._tabulated() if is_frozen else None

    def start(self, inputs: SourceInputs) -> tuple[_Encoded, tf.Tensor]:
        place = numbered(tf.cast(inputs.source != PAD, tf.int64))
        with self._weights:
            memory = self._memory(inputs, place)
            context, state = self._decoder.start(memory, tf.gather(memory, place[:, 0]))
            lexical = self._bias.start(inputs.source) if self._bias else None
            return _Encoded(place, context, lexical, self._tables or self._tabulated()), state

    def step(
        self, previous: tf.Tensor, state: tf.Tensor, source: _Encoded, sentence: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        places = Places.of(tf.gather(source.place, sentence))
        with self._weights:
            inputs = take(source.tables.inputs, previous)
            output, attention, state = self._decoder.step(inputs, state, source.context, places)
            logits = tf.matmul(output, source.tables.output)
            if self._bias:
                logits = self._bias.step(logits, output, attention, take(source.lexical, sentence))
            return tf.nn.log_softmax(logits), attention, state

    def _tabulated(self) -> _Tables:
        embedding = self._layers[TARGET_EMBEDDING]
        every_piece = embedding(tf.range(embedding.vocabulary))
        return _Tables(self._decoder.inputs_of(every_piece), tf.transpose(embedding.table))

    def _memory(self, inputs: SourceInputs, place: tf.Tensor) -> tf.Tensor:
        """The encoder's states without their padding, [places, size]."""
        lengths = tf.reduce_sum(tf.cast(place > 0, tf.int32), 1)

        def add(memory: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            longest = tf.reduce_max(tf.gather(lengths, rows))
            named = {name: tf.gather(part, rows)[:, :longest] for name, part in inputs.by_name().items()}
            named[EMBEDDED] = _embedded_source(self._layers, named["source"])
            states, _ = self._encoder([named[wanted.name] for wanted in self._encoder.inputs])
            return tf.tensor_scatter_nd_update(memory, tf.gather(place, rows)[:, :longest, None], states)

        size = self._encoder.outputs[0].shape[-1]
        memory = fold_by_length(lengths, _ENCODED_PIECES, tf.zeros((tf.reduce_sum(lengths) + 1, size)), add)
        return tf.ensure_shape(memory, (None, size))
