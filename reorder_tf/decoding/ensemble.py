"""One or more networks, stepped together."""

from collections.abc import Sequence

import keras
import tensorflow as tf

from reorder_tf.layers.decoder import Context
from reorder_tf.models.translation import DECODER, ENCODER, TARGET_EMBEDDING


class Ensemble:
    """Averages its members' distributions at each step. Each member has a context and a state."""

    def __init__(self, networks: Sequence[keras.Model]) -> None:
        self._members = [
            [network.get_layer(name) for name in (ENCODER, TARGET_EMBEDDING, DECODER)] for network in networks
        ]

    def start(self, source: tf.Tensor, order: tf.Tensor) -> tuple[list[Context], list[tf.Tensor]]:
        started = [decoder.start(*encoder([source, order])) for encoder, _, decoder in self._members]
        return [context for context, _ in started], [state for _, state in started]

    def step(
        self, previous: tf.Tensor, states: list[tf.Tensor], contexts: list[Context]
    ) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
        """Log probabilities [batch, beam, vocabulary], attention [batch, beam, source] and next states."""
        steps = []
        for (_, embedding, decoder), state, context in zip(self._members, states, contexts, strict=True):
            output, attention, state = decoder.step(embedding(previous), state, context)
            steps.append((tf.nn.log_softmax(embedding(output, reverse=True)), attention, state))
        distributions, attentions, next_states = map(list, zip(*steps, strict=True))
        if len(steps) == 1:
            return distributions[0], attentions[0], next_states
        mean = tf.reduce_logsumexp(distributions, 0) - tf.math.log(float(len(steps)))
        return mean, tf.reduce_mean(attentions, 0), next_states
