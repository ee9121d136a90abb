"""The pieces that each hypothesis may go on with."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.top_k import top_k
from reorder_tf.text.subwords import END, PAD

IMPOSSIBLE = -1e9
NO_COPY = -1


class Candidates(NamedTuple):
    """Each is [hypotheses, candidates]."""

    pieces: tf.Tensor
    log_probs: tf.Tensor  # Or IMPOSSIBLE.
    costs: tf.Tensor  # For repeating what is written, or for stalling.
    copies: tf.Tensor  # The source position that a placeholder stands for, or NO_COPY.

    @classmethod
    def free(cls, pieces: tf.Tensor, log_probs: tf.Tensor) -> "Candidates":
        """Such as cost nothing, and copy nothing."""
        return cls(pieces, log_probs, tf.zeros_like(log_probs), _filled(pieces, NO_COPY))

    def beside(self, others: "Candidates") -> "Candidates":
        return Candidates(*(tf.concat(both, 1) for both in zip(self, others, strict=True)))

    def without(self, barred: tf.Tensor) -> "Candidates":
        return self._replace(log_probs=tf.where(barred, IMPOSSIBLE, self.log_probs))


def ordinary_of(
    distribution: tf.Tensor, banned: tf.Tensor, costly: tf.Tensor, costs: tf.Tensor, count: tf.Tensor
) -> Candidates:
    """The pieces whose log probabilities in `distribution` [hypotheses, vocabulary] most exceed their costs.

    The `costly` pieces and their `costs` are [hypotheses, any], and one that comes twice costs the most.
    `banned` [vocabulary] is IMPOSSIBLE or 0.
    """
    rows = tf.broadcast_to(tf.range(tf.shape(costly)[0])[:, None], tf.shape(costly))
    lowered = tf.gather(distribution, costly, batch_dims=1) - costs
    gains = tf.tensor_scatter_nd_min(
        tf.nn.bias_add(distribution, banned), tf.stack([rows, costly], 2), lowered
    )
    best, pieces = top_k(gains, count)
    log_probs = tf.gather(distribution, pieces, batch_dims=1)
    return Candidates(pieces, log_probs, log_probs - best, _filled(pieces, NO_COPY))


def ending_of(log_prob: tf.Tensor, may_end: tf.Tensor) -> Candidates:
    """Both are [hypotheses, 1]."""
    return Candidates.free(_filled(log_prob, END), tf.where(may_end, log_prob, IMPOSSIBLE))


def with_prompts(
    ordinary: Candidates, pieces: tf.Tensor, least: tf.Tensor | float, distribution: tf.Tensor
) -> Candidates:
    """Adds `pieces` [hypotheses, prompts], but for PAD, at no cost, and no less likely than `least`."""
    prompts = Candidates.free(pieces, tf.maximum(tf.gather(distribution, pieces, batch_dims=1), least))
    twice = tf.reduce_any(ordinary.pieces[..., None] == pieces[:, None], 2)
    return ordinary.without(twice).beside(prompts.without(pieces == PAD))


def _filled(like: tf.Tensor, value: int) -> tf.Tensor:
    return tf.fill(tf.shape(like), value)
