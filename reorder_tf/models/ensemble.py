"""One or more networks, stepped together."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import keras
import numpy as np
import tensorflow as tf

from reorder_tf.decoding.beam_search import Stepwise
from reorder_tf.models.gru import StepwiseGRU
from reorder_tf.models.network import SourceInputs
from reorder_tf.models.transformer import StepwiseTransformer, is_transformer
from reorder_tf.pretrained.encoder import Quantized

_SMALL = 50_000  # Values. Such a weight is stored as it is.


class Ensemble:
    """A `Stepwise` that averages its members' distributions.

    If it `is_frozen`, no variable is read in a search: a GRU's weights are constants, and a Transformer's,
    which are too large for that, are `read` beforehand and then put to `use`.
    """

    def __init__(self, networks: Sequence[keras.Model], is_frozen: bool = False) -> None:
        self._members: list[Stepwise] = [
            StepwiseTransformer(network) if is_transformer(network) else StepwiseGRU(network, is_frozen)
            for network in networks
        ]
        large = filter(is_transformer, networks if is_frozen else ())
        self._large = [weight for network in large for weight in network.weights]
        self._stored = list(map(_StoredWeight, self._large))
        # What an export must track. The C++ loader finds a Keras variable only by its value.
        variables = [weight.value for network in networks for weight in network.weights]
        self.resources = self._stored if is_frozen else variables

    def read(self) -> list[tf.Tensor]:
        return [weight.read() for weight in self._stored]

    def use(self, weights: Sequence[tf.Tensor]) -> keras.StatelessScope:
        return keras.StatelessScope(list(zip(self._large, weights, strict=True)))

    @property
    def weight_specs(self) -> list[tf.TensorSpec]:
        return [tf.TensorSpec(weight.shape) for weight in self._large]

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


class _StoredWeight(tf.saved_model.experimental.TrackableResource):
    """A weight that an export stores in 8 bits, and widens to float32 once, when it is loaded.

    Like a lookup table, it is filled by the SavedModel's initialiser, and is no part of its checkpoint.
    """

    def __init__(self, weight: keras.Variable) -> None:
        super().__init__(device="CPU")
        self._value, self._scales = weight.numpy(), np.ones((), np.float32)
        self._shape, self._name = weight.shape, f"weight_{uuid4().hex}"
        if weight.ndim == 2 and self._value.size > _SMALL:
            columns, self._scales = Quantized.of(self._value.T)
            self._value = columns.T
        self._initialize()

    def read(self) -> tf.Tensor:
        value = tf.raw_ops.ReadVariableOp(resource=self.resource_handle, dtype=tf.float32)
        value.set_shape(self._shape)
        return value

    def _create_resource(self) -> tf.Tensor:
        return tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=self._shape, shared_name=self._name)

    def _initialize(self) -> None:
        value = tf.cast(tf.constant(self._value), tf.float32) * self._scales
        tf.raw_ops.AssignVariableOp(resource=self.resource_handle, value=value)

    def _destroy_resource(self) -> None:
        tf.raw_ops.DestroyResourceOp(resource=self.resource_handle)
