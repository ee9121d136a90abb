"""The translation model."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np

from reorder_tf.layers import HintEmbedding, LexicalBias, PaperDecoder, Reading, StackedDecoder, TiedEmbedding
from reorder_tf.layers.dropout import ByteDropout
from reorder_tf.layers.projection import Projection
from reorder_tf.layers.word_vectors import WordVectors
from reorder_tf.models.inputs import SourceInputs, ids_input
from reorder_tf.settings import ModelSettings
from reorder_tf.text.codec import Codec
from reorder_tf.text.hints import FACTOR, REQUIRED
from reorder_tf.text.piece_table import PieceTable, hint_table
from reorder_tf.text.subwords import PAD

ENCODER, TARGET_EMBEDDING, DECODER, BIAS = "encoder", "target_embedding", "decoder", "lexical_bias"
SOURCE_EMBEDDING, HINTS = "source_embedding", "hints"
EMBEDDED = "embedded"  # An input of an encoder that shares the target's embedding.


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


def takes_hints(network: keras.Model) -> bool:
    """Whether its `source` may hold the factors of text/hints.py."""
    return any(layer.name == HINTS for layer in network.layers)


def embedded_source(layers: Mapping[str, keras.layers.Layer], source: Any) -> Any:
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
        memory, present = encoder([*named.values(), embedded_source(layers, source)])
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
