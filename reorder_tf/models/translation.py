"""The translation model."""

from typing import Any

import keras

from reorder_tf.layers import PaperDecoder, Reading, StackedDecoder, TiedEmbedding
from reorder_tf.layers.projection import Projection
from reorder_tf.settings import ModelSettings
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import PAD

ENCODER, TARGET_EMBEDDING, DECODER = "encoder", "target_embedding", "decoder"


def build_model(source_vocabulary: int, target_vocabulary: int, **settings: Any) -> keras.Model:
    """Maps piece ids `source`, their `order` and the `previous` target pieces to `logits` and `attention`.

    `settings` are the `model.*` keys of docs/settings.md.
    """
    chosen = ModelSettings(**settings)
    source, order, previous = _ids("source"), _ids("order"), _ids("previous")
    memory, present = _encoder(source_vocabulary, chosen)([source, order])

    embedding = TiedEmbedding(target_vocabulary, chosen.embedding, chosen.word_dropout, name=TARGET_EMBEDDING)
    if chosen.decoder == "paper":
        decoder = PaperDecoder(
            chosen.embedding, chosen.decoder_units, chosen.attention_units, chosen.dropout, name=DECODER
        )
    else:
        decoder = StackedDecoder(
            chosen.embedding, chosen.attention_units, chosen.heads, chosen.dropout, name=DECODER
        )
    output, attention = decoder(keras.layers.Dropout(chosen.dropout)(embedding(previous)), memory, present)
    return keras.Model(
        {"source": source, "order": order, "previous": previous},
        {"logits": embedding(output, reverse=True), "attention": attention},
        name=chosen.variant,
    )


def build_for(codec: Codec, settings: ModelSettings) -> keras.Model:
    """The network that reads and writes `codec`'s pieces."""
    return build_model(len(codec.source_subwords), len(codec.target_subwords), **settings.model_dump())


def _encoder(vocabulary: int, settings: ModelSettings) -> keras.Model:
    source, order = _ids("source"), _ids("order")
    present = keras.ops.not_equal(source, PAD)
    embedded = TiedEmbedding(vocabulary, settings.embedding, settings.word_dropout, name="source_embedding")(
        source
    )
    embedded = keras.layers.Dropout(settings.dropout)(embedded)

    def read(name: str, reordered: bool, **how: bool) -> keras.KerasTensor:
        return Reading(settings.encoder_units, name=name, **how)(
            embedded, present, order if reordered else None
        )

    variant = settings.variant
    readings = [read("forward", variant == "ri"), read("backward", variant == "ri", backward=True)]
    if variant in ("rl", "rpl"):
        readings.append(read("third", variant == "rl", by_word=settings.join == "by_word"))
    memory = keras.layers.Dropout(settings.dropout)(keras.layers.Concatenate()(readings))
    if settings.decoder == "stacked":
        # A short path from a word's embedding to the decoder helps rare words most.
        memory = keras.layers.LayerNormalization()(Projection(settings.embedding)(memory) + embedded)
    return keras.Model([source, order], [memory, present], name=ENCODER)


def _ids(name: str) -> keras.KerasTensor:
    return keras.Input((None,), dtype="int32", name=name)
