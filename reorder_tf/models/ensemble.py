"""One or more networks, stepped together."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from reorder_tf.models.gru import StepwiseGRU
from reorder_tf.models.network import SourceInputs


class Ensemble:
    """A `Stepwise` that averages its members' distributions. If it `is_frozen`, so are their weights."""

    def __init__(self, networks: Sequence[keras.Model], is_frozen: bool = False) -> None:
        self._members = [StepwiseGRU(network, is_frozen) for network in networks]
        self.resources = [resource for member in self._members for resource in member.resources]

    def start(self, inputs: SourceInputs) -> tuple[list[Any], list[Any]]:
        encoded, states = map(list, zip(*(member.start(inputs) for member in self._members), strict=True))
        return encoded, states

    def step(
        self, previous: tf.Tensor, states: list[Any], encoded: list[Any], sentence: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, list[Any]]:
        steps = [
            member.step(previous, state, source, sentence)
            for member, state, source in zip(self._members, states, encoded, strict=True)
        ]
        distributions, attentions, next_states = map(list, zip(*steps, strict=True))
        if len(steps) == 1:
            return distributions[0], attentions[0], next_states
        mean = tf.reduce_logsumexp(distributions, 0) - tf.math.log(float(len(steps)))
        return mean, tf.reduce_mean(attentions, 0), next_states
