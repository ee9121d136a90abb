"""One or more networks, stepped together."""

from collections.abc import Sequence
from typing import NamedTuple

import keras
import tensorflow as tf

from reorder_tf.decoding.control_flow import fold_by_length, take
from reorder_tf.layers.attention import Places
from reorder_tf.layers.decoder import Context
from reorder_tf.layers.lexical_bias import Lexical
from reorder_tf.models.inputs import SourceInputs
from reorder_tf.models.translation import BIAS, DECODER, EMBEDDED, ENCODER, TARGET_EMBEDDING, embedded_source
from reorder_tf.text.subwords import PAD

_ENCODED_PIECES = 192  # At a time. Few sentences are of more equal length, and need less padding.


class _Tables(NamedTuple):
    """What follows from a network's weights alone."""

    inputs: tuple[tf.Tensor, ...]  # [vocabulary, ...] what the decoder makes of each piece
    output: tf.Tensor  # [width, vocabulary], since a few rows times a transposed matrix are slow


class _Source(NamedTuple):
    """What a member steps with."""

    context: Context
    lexical: Lexical | None
    tables: _Tables


class Encoded(NamedTuple):
    """A batch of sentences."""

    place: tf.Tensor  # [sentences, source] each piece's row in a context, or 0 for padding
    sources: list[_Source]


class _Member:
    def __init__(self, network: keras.Model, is_frozen: bool) -> None:
        self._layers = layers = {layer.name: layer for layer in network.layers}
        self._encoder, self._decoder, self._bias = layers[ENCODER], layers[DECODER], layers.get(BIAS)
        constants = [(weight, tf.constant(weight.numpy())) for weight in network.weights] if is_frozen else []
        self._weights = keras.StatelessScope(constants)
        self._tables = self._tabulated() if is_frozen else None

    def start(self, inputs: SourceInputs, place: tf.Tensor) -> tuple[_Source, tf.Tensor]:
        with self._weights:
            memory = self._memory(inputs, place)
            context, state = self._decoder.start(memory, tf.gather(memory, place[:, 0]))
            lexical = self._bias.start(inputs.source) if self._bias else None
            return _Source(context, lexical, self._tables or self._tabulated()), state

    def step(
        self, previous: tf.Tensor, state: tf.Tensor, source: _Source, sentence: tf.Tensor, places: Places
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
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
            named[EMBEDDED] = embedded_source(self._layers, named["source"])
            states, _ = self._encoder([named[own.name] for own in self._encoder.inputs])
            return tf.tensor_scatter_nd_update(memory, tf.gather(place, rows)[:, :longest, None], states)

        size = self._encoder.outputs[0].shape[-1]
        memory = fold_by_length(lengths, _ENCODED_PIECES, tf.zeros((tf.reduce_sum(lengths) + 1, size)), add)
        return tf.ensure_shape(memory, (None, size))


class Ensemble:
    """Averages its members' distributions at each step. If it `is_frozen`, their weights are constants."""

    def __init__(self, networks: Sequence[keras.Model], is_frozen: bool = False) -> None:
        self._members = [_Member(network, is_frozen) for network in networks]

    def start(self, inputs: SourceInputs) -> tuple[Encoded, list[tf.Tensor]]:
        """Each member's first state is [sentences, size]."""
        present = tf.cast(inputs.source != PAD, tf.int64)
        place = present * tf.reshape(tf.cumsum(tf.reshape(present, [-1])), tf.shape(present))
        sources, states = map(list, zip(*(own.start(inputs, place) for own in self._members), strict=True))
        return Encoded(place, sources), states

    def step(
        self, previous: tf.Tensor, states: list[tf.Tensor], encoded: Encoded, sentence: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
        """Log probabilities [hypotheses, vocabulary], attention [hypotheses, source] and next states.

        Each hypothesis has a `previous` piece, and the number of its `sentence`.
        """
        places = Places.of(tf.gather(encoded.place, sentence))
        steps = [
            member.step(previous, state, source, sentence, places)
            for member, state, source in zip(self._members, states, encoded.sources, strict=True)
        ]
        distributions, attentions, next_states = map(list, zip(*steps, strict=True))
        if len(steps) == 1:
            return distributions[0], attentions[0], next_states
        mean = tf.reduce_logsumexp(distributions, 0) - tf.math.log(float(len(steps)))
        return mean, tf.reduce_mean(attentions, 0), next_states
