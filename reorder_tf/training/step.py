"""One update of the weights, on any number of replicas."""

from collections.abc import Callable
from typing import NamedTuple

import keras
import tensorflow as tf

from reorder_tf.layers.gru import uses_cudnn
from reorder_tf.models.transformer import is_transformer
from reorder_tf.settings import TrainSettings
from reorder_tf.text.subwords import PAD
from reorder_tf.training.distribution import precision_policy
from reorder_tf.training.input import Batch
from reorder_tf.training.losses import alignment_losses, piece_losses

_FIRST_STATE = (2.0**15, 0.0)
_CALM_STEPS = 1000
_LARGEST = 2.0**24


class LossScale:
    """Halves at each overflow, and doubles after 1,000 steps without one. It stays at 1 if not `needed`.

    Keras's LossScaleOptimizer would hide the true gradient, which we clip after summing over replicas.
    """

    def __init__(self, needed: bool) -> None:
        self._needed = needed
        # The scale, and the steps since it changed. Always stored, so that a checkpoint suits any device.
        self.state = keras.Variable(_FIRST_STATE, dtype="float32", trainable=False, name="loss_scale")

    def factor(self) -> tf.Tensor:
        return self.state.value[0] if self._needed else tf.constant(1.0)

    def adjust(self, overflowed: tf.Tensor) -> None:
        if self._needed:
            scale, calm = self.state.value[0], self.state.value[1] + 1
            grown = tf.where(calm < _CALM_STEPS, [scale, calm], [tf.minimum(2 * scale, _LARGEST), 0.0])
            self.state.assign(tf.where(overflowed, [tf.maximum(scale / 2, 1.0), 0.0], grown))


class Rates(NamedTuple):
    learning: float
    guidance: float
    averaging: float


class Losses(NamedTuple):
    """Each is the mean over target pieces."""

    translation: float
    alignment: float


class Stepper:
    """Holds the network, its optimiser and a float32 moving average of its weights.

    Every replica receives the whole batch and takes its own rows, so their number does not change the result.
    """

    def __init__(
        self,
        build: Callable[[], keras.Model],
        settings: TrainSettings,
        strategy: tf.distribute.Strategy,
        weight_decay: float,
    ) -> None:
        self._settings, self._strategy = settings, strategy
        self.average = build()
        policy = precision_policy(
            settings.precision, self.average.count_params(), is_transformer(self.average)
        )
        outer_policy = keras.config.dtype_policy()
        keras.config.set_dtype_policy(policy)
        try:
            with strategy.scope():
                self.network = build()
                self._optimizer = keras.optimizers.AdamW(0.0, weight_decay, beta_2=0.98, epsilon=1e-8)
                self._optimizer.exclude_from_weight_decay(
                    [weight for weight in self.network.weights if weight.ndim < 2], ["bias"]
                )
                self._optimizer.build(self.network.trainable_variables)
        finally:
            keras.config.set_dtype_policy(outer_policy)
        self.network.set_weights(self.average.get_weights())
        self.loss_scale = LossScale(needed=policy == "mixed_float16")
        uses_cudnn(keras.DTypePolicy(policy).compute_dtype)  # Checked here, and not by each replica.
        # XLA fuses the update's many small ops. On the gradient, whose shapes vary, it is slower than oneDNN.
        alone = not isinstance(
            strategy, tf.distribute.MirroredStrategy | tf.distribute.MultiWorkerMirroredStrategy
        )
        self._apply = tf.function(self._clip_and_apply, jit_compile=True) if alone else self._clip_and_apply
        self._follow = tf.function(self._move_average, jit_compile=alone)
        inputs = {name: tf.TensorSpec(part.shape, part.dtype) for name, part in self.network.input.items()}
        labels = {"logits": inputs["previous"], "attention": tf.TensorSpec((None, None, None))}
        batch = Batch(inputs, labels, tf.TensorSpec((None, 1)))
        self._step = tf.function(self._distributed_step, input_signature=[batch, tf.TensorSpec((3,))])

    @property
    def state(self) -> list[keras.Variable]:
        """All that a checkpoint must hold, the dropout seeds too."""
        return [
            *self.network.variables,
            *self._optimizer.variables,
            *self.average.weights,
            self.loss_scale.state,
        ]

    def __call__(self, batch: Batch, rates: Rates) -> Losses:
        self._optimizer.learning_rate = rates.learning
        return Losses(*self._step(Batch(*batch), tf.constant(rates)).numpy().tolist())

    def _distributed_step(self, batch: Batch, rates: tf.Tensor) -> tf.Tensor:
        results = self._strategy.run(self._replica_step, (batch, rates[1], self.loss_scale.factor()))
        self._follow(rates[2])
        losses, overflows = (self._strategy.reduce("SUM", part, axis=None) for part in results)
        self.loss_scale.adjust(overflows > 0)
        return losses

    def _replica_step(
        self, batch: Batch, guidance: tf.Tensor, scale: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Returns this replica's share of both losses, and 1 if the gradient overflowed, or else 0."""
        replica = tf.distribute.get_replica_context()
        pieces = tf.math.count_nonzero(batch.labels["logits"] != PAD, dtype=tf.float32)
        inputs, labels, weights = _rows_of_replica(batch, replica)
        with tf.GradientTape() as tape:
            outputs = self.network(inputs, training=True)
            translation = piece_losses(labels["logits"], outputs["logits"], self._settings.label_smoothing)
            alignment = alignment_losses(labels["attention"], outputs["attention"])
            losses = tf.stack([tf.reduce_sum(part * weights) / pieces for part in (translation, alignment)])
            scaled = (losses[0] + guidance * losses[1]) * scale
        gradients = [
            tf.convert_to_tensor(part) for part in tape.gradient(scaled, self.network.trainable_variables)
        ]
        return losses, self._apply(replica.all_reduce("SUM", gradients), scale)

    def _clip_and_apply(self, gradients: list[tf.Tensor], scale: tf.Tensor) -> tf.Tensor:
        norm = tf.linalg.global_norm(gradients) / scale
        # The optimiser sums over replicas once more, but would clip before it does.
        factor = (
            tf.minimum(1.0, self._settings.clip_norm / norm) / scale / self._strategy.num_replicas_in_sync
        )
        # Float16 overflows now and then. Such a gradient counts as zero.
        finite = tf.math.is_finite(norm)
        self._optimizer.apply([tf.where(finite, gradient * factor, 0.0) for gradient in gradients])
        return tf.where(finite, 0.0, 1.0)

    def _move_average(self, decay: tf.Tensor) -> None:
        for average, weight in zip(
            self.average.trainable_weights, self.network.trainable_weights, strict=True
        ):
            average.assign(weight.value + decay * (average.value - weight.value))


def _rows_of_replica(batch: Batch, replica: tf.distribute.ReplicaContext) -> Batch:
    """Rows are dealt out in turn. One that is repeated to fill the last round has no weight."""
    replicas, size = replica.num_replicas_in_sync, tf.shape(batch.weights)[0]
    if replicas == 1:
        return batch
    rows = replica.replica_id_in_sync_group + tf.range(0, size, replicas)
    taken = tf.nest.map_structure(lambda values: tf.gather(values, rows % size), batch)
    return taken._replace(weights=tf.where(rows[:, None] < size, taken.weights, 0.0))
