"""The pieces that each hypothesis may go on with."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.text.subwords import END, PAD

IMPOSSIBLE = -1e9
NO_COPY = -1
_GROUPS = range(32, 65)


class Candidates(NamedTuple):
    """Each is [hypotheses, candidates]."""

    pieces: tf.Tensor
    log_probs: tf.Tensor  # Or IMPOSSIBLE.
    costs: tf.Tensor  # For repeating what is written, or for stalling.
    copies: tf.Tensor  # The source position that a placeholder stands for, or NO_COPY.

    @classmethod
    def free(cls, pieces: tf.Tensor, log_probs: tf.Tensor) -> "Candidates":
        """Candidates that cost nothing, and copy nothing."""
        return cls(pieces, log_probs, tf.zeros_like(log_probs), _filled(pieces, NO_COPY))

    def beside(self, others: "Candidates") -> "Candidates":
        return Candidates(*(tf.concat(both, 1) for both in zip(self, others, strict=True)))

    def without(self, barred: tf.Tensor) -> "Candidates":
        return self._replace(log_probs=tf.where(barred, IMPOSSIBLE, self.log_probs))


def ordinary_of(distribution: tf.Tensor, banned: tf.Tensor, count: tf.Tensor) -> Candidates:
    """The likeliest pieces of `distribution` [hypotheses, vocabulary], but for the `banned` ones."""
    log_probs, pieces = top_k(distribution + banned, count)
    return Candidates.free(pieces, log_probs)


def ending_of(log_prob: tf.Tensor, may_end: tf.Tensor) -> Candidates:
    """END as a candidate, where a hypothesis `may_end`. Both arguments are [hypotheses, 1]."""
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


def top_k(values: tf.Tensor, k: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The largest `k` of each row of [rows, size], or all if there are fewer, and their indices.

    TensorFlow's op compares values one by one, but its maximum is vectorised. So only the `k` groups with the
    highest maxima are searched.
    """
    size = values.shape[-1]
    group = min(_GROUPS, key=lambda group: -size % group)
    if lacking := -size % group:
        values = tf.concat([values, tf.fill((tf.shape(values)[0], lacking), values.dtype.min)], 1)
    groups = (size + lacking) // group
    grouped, kept = tf.reshape(values, (-1, groups, group)), tf.minimum(k, groups)
    best = tf.math.top_k(tf.reduce_max(grouped, 2), kept).indices
    candidates = tf.reshape(tf.gather(grouped, best, batch_dims=1), (-1, kept * group))
    largest, indices = tf.math.top_k(candidates, tf.minimum(k, size))
    return largest, tf.gather(best, indices // group, batch_dims=1) * group + indices % group
