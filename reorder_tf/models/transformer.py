"""A pretrained Transformer as our network: how it is built and filled, and how a search steps through it."""

import unicodedata
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.decoding.control_flow import fold_by_length
from reorder_tf.layers import HintEmbedding, Reading
from reorder_tf.layers.attention import Places, numbered
from reorder_tf.layers.basic import Projection
from reorder_tf.layers.transformer import (
    KeysAndValues,
    Linear,
    PieceEmbedding,
    Stack,
    TransformerDecoder,
    TransformerEncoder,
    normalized_attention,
)
from reorder_tf.models.network import ENCODER, HINTS, SourceInputs, ids_input
from reorder_tf.pretrained.families import layer_names, sinusoids, stack_names
from reorder_tf.pretrained.translator import PretrainedTranslator, open_translator
from reorder_tf.settings import ModelSettings
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import FACTOR, PAD, Subwords

EMBEDDING, OUTPUT, DECODER = "embedding", "output", "transformer_decoder"
_EMBEDDINGS = "shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"
_ENCODED_PIECES = 256  # At a time, so that sentences of like length go together.
# Our placeholders, tags and mark of capitals start as pieces that any translator copies.
_STAND_INS = " X", "X", " (", ")", "X"


def build_transformer(codec: Codec, settings: ModelSettings) -> keras.Model:
    """The codec's pretrained translator, with the inputs and outputs of `build_model`."""
    assert codec.translator
    translator = open_translator(codec.translator.origin)
    source_prompt, target_prompt = translator.prompts(codec.translator.languages)
    rows = list(_rows_of_pieces(codec.target_subwords, translator, target_prompt[-1]))
    sizes, subwords = translator.architecture, codec.target_subwords
    learnt = subwords.reserved + sum(piece not in translator.rows for piece in _pieces(subwords))

    # Tables are stored at unit size, so that one learning rate suits every model's new rows.
    inputs = translator.tensor(*_EMBEDDINGS)
    outputs = translator.tensor("lm_head.weight") if translator.has_output_table else inputs
    input_size, output_size = (float(table.std()) * sizes.width**0.5 for table in (inputs, outputs))
    stored = sizes.model_copy(update={"input_scale": sizes.input_scale * input_size / sizes.width**0.5})
    shape = len(rows), learnt, sizes.width, sizes.logit_scale * output_size
    has_bias = translator.holds("final_logits_bias")
    embedding = output = PieceEmbedding(*shape, has_bias, name=EMBEDDING)
    _fill_table(embedding, inputs / input_size, rows)
    if translator.has_output_table:
        output = PieceEmbedding(*shape, has_bias, name=OUTPUT)
        _fill_table(output, outputs / output_size, rows)
    if output.bias is not None:
        output.bias.assign(_means(translator.tensor("final_logits_bias")[0], rows))

    encoder = TransformerEncoder(stored.model_dump(), len(source_prompt), settings.dropout)
    # The last vector of the target's prompt is the row of START.
    decoder = TransformerDecoder(stored.model_dump(), len(target_prompt) - 1, settings.dropout, name=DECODER)
    for stack, prompt in (encoder, source_prompt), (decoder, target_prompt[:-1]):
        _fill_stack(stack, translator)
        if prompt:
            stack.prompt.assign(_means(inputs, prompt) / input_size)
    return _connected(embedding, _encoder(encoder, settings), decoder, output, settings.variant)


def is_transformer(network: keras.Model) -> bool:
    return any(layer.name == DECODER for layer in network.layers)


def _connected(
    embedding: PieceEmbedding, encoder: keras.Model, decoder: Stack, output: PieceEmbedding, name: str
) -> keras.Model:
    inputs, previous = SourceInputs.symbolic(), ids_input("previous")
    hints = HintEmbedding(embedding.width, name=HINTS, dtype="float32")
    hints.factors.assign(np.zeros(hints.factors.shape))
    memory = encoder([inputs.source, inputs.order, _embedded_source(embedding, hints, inputs.source)])
    states, attention = decoder(embedding(previous), memory, keras.ops.not_equal(inputs.source, PAD))
    outputs = {"logits": output(states, reverse=True), "attention": attention}
    return keras.Model({**inputs.by_name(), "previous": previous}, outputs, name=name)


def _embedded_source(embedding: PieceEmbedding, hints: HintEmbedding, source: tf.Tensor) -> tf.Tensor:
    embedded = embedding(keras.ops.mod(source, FACTOR))
    return hints(source, embedded, embedded)


def _encoder(stack: Stack, settings: ModelSettings) -> keras.Model:
    """With `rl` or `rpl`, a third GRU reads the stack's states. What it adds to them starts at zero."""
    inputs, embedded = SourceInputs.symbolic(), keras.Input((None, stack.sizes.width))
    present = keras.ops.not_equal(inputs.source, PAD)
    memory = stack(embedded, present)
    if settings.variant != "baseline":
        gru = Reading(settings.encoder_units, by_word=settings.join == "by_word", name="third")
        read = gru(
            memory[:, stack.prompt_size :], present, inputs.order if settings.variant == "rl" else None
        )
        change = keras.ops.cast(Projection(stack.sizes.width, kernel_initializer="zeros")(read), "float32")
        memory += keras.ops.pad(change, [[0, 0], [stack.prompt_size, 0], [0, 0]])
    return keras.Model([inputs.source, inputs.order, embedded], memory, name=ENCODER)


def _pieces(subwords: Subwords) -> list[str]:
    return [surface.replace(" ", "▁") for surface in subwords.surfaces[subwords.reserved :]]


def _rows_of_pieces(
    subwords: Subwords, translator: PretrainedTranslator, start: list[int]
) -> Iterator[list[int]]:
    """For each of our pieces, the pretrained rows whose mean it starts as."""
    rows = translator.rows
    common = list(map(rows.__getitem__, translator.scores[1]))

    def like(piece: str) -> list[int]:
        """`Ä` starts as `A`. A piece of a new script starts as some old pieces, so that all differ."""
        plain = unicodedata.normalize("NFKD", piece).encode("ascii", "ignore").decode()
        if known := rows.get(piece, rows.get(plain)):
            return [known]
        return np.random.default_rng(list(map(ord, piece))).choice(common, 4).tolist()

    yield from ([translator.unknown], [translator.unknown], start, [translator.end])
    yield from (like(piece.replace(" ", "▁")) for piece in _STAND_INS)
    yield from ([rows[piece]] if piece in rows else like(piece) for piece in _pieces(subwords))


def _means(table: np.ndarray, rows: list[list[int]]) -> np.ndarray:
    return np.array([table[some[0]] if len(some) == 1 else table[some].mean(0) for some in rows])


def _fill_table(layer: PieceEmbedding, table: np.ndarray, rows: list[list[int]]) -> None:
    layer.new.assign(_means(table, rows[: layer.learnt]).T)
    layer.old.assign(_means(table, rows[layer.learnt :]).T)


def _fill_stack(stack: Stack, translator: PretrainedTranslator) -> None:
    kind, name, sizes = translator.model_type, "decoder" if stack.is_decoder else "encoder", stack.sizes
    once = stack_names(kind, name)
    parts = [(getattr(stack, ours), once[ours]) for ours in once if "norm" in ours and hasattr(stack, ours)]
    for number, block in enumerate(stack.blocks):
        names = layer_names(kind, name, number).items()
        parts += [
            (attrgetter(ours)(block), theirs) for ours, theirs in names if hasattr(block, ours.split(".")[0])
        ]
    with translator.reading():
        for part, theirs in parts:
            weight = translator.tensor(f"{theirs}.weight")
            part.weight.assign(weight.T if isinstance(part, Linear) else weight)
            if part.bias is not None:
                part.bias.assign(translator.tensor(f"{theirs}.bias"))
        if sizes.buckets:
            stack.distances.assign(translator.tensor(f"{once['distances']}.weight"))
        elif kind == "bart":  # Its first two rows are never used.
            stack.positions.assign(translator.tensor(f"{once['positions']}.weight")[2:])
        else:
            stack.positions.assign(sinusoids(kind, sizes.positions, sizes.width))


class _KeysOfSource(NamedTuple):
    """A batch of source sentences, as the decoder needs them."""

    place: tf.Tensor  # [sentences, prompt + source] each piece's row below, or 0 for padding
    source: list[KeysAndValues]  # For each block, [rows, heads * head size].


class StepwiseTransformer:
    """A Transformer as a `Stepwise`."""

    def __init__(self, network: keras.Model) -> None:
        layers = {layer.name: layer for layer in network.layers}
        self._embedding, self._output = layers[EMBEDDING], layers.get(OUTPUT, layers[EMBEDDING])
        self._hints, self._encoder, self._decoder = layers[HINTS], layers[ENCODER], layers[DECODER]
        self._prompt = next(layer for layer in self._encoder.layers if isinstance(layer, Stack)).prompt_size

    def start(self, inputs: SourceInputs) -> tuple[_KeysOfSource, list[KeysAndValues]]:
        decoder = self._decoder
        present = tf.pad(
            tf.cast(inputs.source != PAD, tf.int64), [[0, 0], [self._prompt, 0]], constant_values=1
        )
        place = numbered(present)
        memory = self._memory(inputs, place)
        attentions = (block.source_attention for block in decoder.blocks)
        source = [(layer.key.apply(memory), layer.value.apply(memory)) for layer in attentions]
        count, sizes = tf.shape(place)[0], decoder.sizes
        nothing = tf.zeros((count, sizes.heads, 0, sizes.head_size))
        pasts = [(nothing, nothing)] * len(source)
        for vector in tf.unstack(decoder.prompted(tf.zeros((count, 0, sizes.width))), axis=1):
            _, pasts, _ = decoder.step(vector, pasts, source, Places.of(place))
        return _KeysOfSource(place, source), pasts

    def step(
        self, previous: tf.Tensor, pasts: list[KeysAndValues], encoded: _KeysOfSource, sentence: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, list[KeysAndValues]]:
        places = Places.of(tf.gather(encoded.place, sentence))
        output, pasts, attention = self._decoder.step(
            self._embedding(previous), pasts, encoded.source, places
        )
        log_probs = tf.nn.log_softmax(self._output(output, reverse=True))
        return log_probs, normalized_attention(attention[:, self._prompt :]), pasts

    def _memory(self, inputs: SourceInputs, place: tf.Tensor) -> tf.Tensor:
        """The encoder's states without their padding, [rows, width]."""
        lengths, width = tf.reduce_sum(tf.cast(place > 0, tf.int32), 1), self._embedding.width

        def add(memory: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            longest = tf.reduce_max(tf.gather(lengths, rows))
            source, order = (tf.gather(part, rows)[:, : longest - self._prompt] for part in inputs[:2])
            states = self._encoder([source, order, _embedded_source(self._embedding, self._hints, source)])
            return tf.tensor_scatter_nd_update(memory, tf.gather(place, rows)[:, :longest, None], states)

        memory = fold_by_length(lengths, _ENCODED_PIECES, tf.zeros((tf.reduce_sum(lengths) + 1, width)), add)
        return tf.ensure_shape(memory, (None, width))
