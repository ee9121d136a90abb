"""One or more networks, stepped together."""

from collections.abc import Sequence
from typing import NamedTuple

import keras
import tensorflow as tf

from reorder_tf.layers import LexicalBias, TiedEmbedding
from reorder_tf.layers.attention import Places
from reorder_tf.layers.decoder import Context, Decoder
from reorder_tf.models.inputs import SourceInputs
from reorder_tf.models.translation import BIAS, DECODER, EMBEDDED, ENCODER, TARGET_EMBEDDING, embedded_source
from reorder_tf.text.subwords import PAD


class _Member(NamedTuple):
    encoder: keras.Model
    embedding: TiedEmbedding
    decoder: Decoder
    bias: LexicalBias | None
    layers: dict[str, keras.layers.Layer]

    def start(self, inputs: SourceInputs) -> tuple[Context, tf.Tensor]:
        named = {**inputs.by_name(), EMBEDDED: embedded_source(self.layers, inputs.source)}
        context, state = self.decoder.start(*self.encoder([named[own.name] for own in self.encoder.inputs]))
        # A few rows times a transposed matrix are slow, so the output layer is transposed once.
        return (*context, tf.transpose(self.embedding.table)), state


class Ensemble:
    """Averages its members' distributions at each step. Each member has a context and a state."""

    def __init__(self, networks: Sequence[keras.Model]) -> None:
        layers = [{layer.name: layer for layer in network.layers} for network in networks]
        self._members = [
            _Member(own[ENCODER], own[TARGET_EMBEDDING], own[DECODER], own.get(BIAS), own) for own in layers
        ]

    def start(self, inputs: SourceInputs) -> tuple[list[Context], list[tf.Tensor]]:
        """Each first state is [sentences, size]."""
        started = [member.start(inputs) for member in self._members]
        return [context for context, _ in started], [state for _, state in started]

    def step(
        self,
        previous: tf.Tensor,
        states: list[tf.Tensor],
        contexts: list[Context],
        sentence: tf.Tensor,
        source: tf.Tensor,
    ) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
        """Log probabilities [hypotheses, vocabulary], attention [hypotheses, source] and next states.

        Each hypothesis has a `previous` piece, the number of its `sentence`, and that sentence's `source`.
        """
        places = Places.of(source != PAD, sentence)
        steps = []
        for member, state, context in zip(self._members, states, contexts, strict=True):
            output, attention, state = member.decoder.advance(
                member.embedding(previous), state, context[:-1], places
            )
            logits = output @ context[-1]
            if member.bias:
                weights, pieces = (tf.gather_nd(values, places.indices) for values in (attention, source))
                logits = member.bias.step(logits, output, weights, pieces, places.hypothesis)
            steps.append((tf.nn.log_softmax(logits), attention, state))
        distributions, attentions, next_states = map(list, zip(*steps, strict=True))
        if len(steps) == 1:
            return distributions[0], attentions[0], next_states
        mean = tf.reduce_logsumexp(distributions, 0) - tf.math.log(float(len(steps)))
        return mean, tf.reduce_mean(attentions, 0), next_states
