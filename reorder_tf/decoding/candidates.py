"""The pieces that each hypothesis may go on with."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.top_k import top_k
from reorder_tf.text.subwords import CLOSE_TAG, COPY_GLUED, COPY_SPACED, END, OPEN_TAG, PAD

IMPOSSIBLE = -1e9
_COPIES = (COPY_SPACED, COPY_GLUED, OPEN_TAG, CLOSE_TAG)
_READ_AS = (COPY_SPACED, COPY_SPACED, OPEN_TAG, CLOSE_TAG)
_FORCING_COST = 6.0  # In log probability, for copying a word only because the network wants to end.


class Candidates(NamedTuple):
    """Each is [hypotheses, candidates]."""

    pieces: tf.Tensor
    log_probs: tf.Tensor  # Or IMPOSSIBLE.
    costs: tf.Tensor  # For repeating what is written, or for stalling.
    positions: tf.Tensor  # In the source: what is copied, or else what is attended to most.
    is_copy: tf.Tensor


def ordinary_of(log_probs: tf.Tensor, costs: tf.Tensor, attention: tf.Tensor, count: tf.Tensor) -> Candidates:
    """The pieces whose `log_probs` most exceed their `costs`. Both are [hypotheses, vocabulary]."""
    best, pieces = top_k(log_probs - costs, count)
    own_costs = tf.gather_nd(costs, in_rows(pieces))
    positions = tf.argmax(attention, 1, tf.int32)[:, None] + tf.zeros_like(pieces)
    return Candidates(pieces, best + own_costs, own_costs, positions, tf.zeros_like(pieces, tf.bool))


def with_prompts(
    ordinary: Candidates, pieces: tf.Tensor, least: tf.Tensor | float, distribution: tf.Tensor
) -> Candidates:
    """Adds `pieces` [hypotheses, prompts], but for PAD, at no cost, and no less likely than `least`."""
    log_probs = tf.maximum(tf.gather_nd(distribution, in_rows(pieces)), least)
    prompts = Candidates(
        pieces,
        tf.where(pieces == PAD, IMPOSSIBLE, log_probs),
        tf.zeros_like(log_probs),
        ordinary.positions[:, :1] + tf.zeros_like(pieces),
        tf.zeros_like(pieces, tf.bool),
    )
    twice = tf.reduce_any(ordinary.pieces[..., None] == pieces[:, None], 2)
    others = ordinary._replace(log_probs=tf.where(twice, IMPOSSIBLE, ordinary.log_probs))
    return Candidates(*(tf.concat(both, 1) for both in zip(others, prompts, strict=True)))


def closing_of(
    distribution: tf.Tensor, attention: tf.Tensor, source: tf.Tensor, allowed: tf.Tensor, may_end: tf.Tensor
) -> Candidates:
    """END, and each kind of placeholder, which stands for the `allowed` position that gets most attention.

    `attention`, `source` and `allowed` are [hypotheses, source].
    """
    fitting = allowed[:, None] & (source[:, None] == tf.constant(_READ_AS)[:, None])
    positions = tf.argmax(tf.where(fitting, attention[:, None], -1.0), 2, tf.int32)
    ending = distribution[:, END, None]
    copying = tf.maximum(tf.gather(distribution, _COPIES, axis=1), ending - _FORCING_COST)
    possible = tf.concat([may_end[:, None], tf.reduce_any(fitting, 2)], 1)
    pieces = tf.zeros_like(possible, tf.int32) + tf.constant((END, *_COPIES))
    return Candidates(
        pieces,
        tf.where(possible, tf.concat([ending, copying], 1), IMPOSSIBLE),
        tf.zeros_like(pieces, tf.float32),
        tf.pad(positions, [[0, 0], [1, 0]]),
        pieces != END,
    )


def stalling_costs(distribution: tf.Tensor, owes: tf.Tensor) -> tf.Tensor:
    """What any text costs, [hypotheses, 1], where the network would end but still `owes` a placeholder.

    Were only the forced placeholder costly, made-up words would be a cheap way to put it off.
    """
    return tf.where(owes, _FORCING_COST * tf.exp(distribution[:, END]), 0.0)[:, None]


def in_rows(columns: tf.Tensor) -> tf.Tensor:
    """`columns` [rows, n] as indices [rows, n, 2]."""
    rows = tf.range(tf.shape(columns)[0])[:, None] + tf.zeros_like(columns)
    return tf.stack([rows, columns], 2)
