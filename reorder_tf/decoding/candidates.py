"""The pieces that each hypothesis offers to go on with."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.top_k import top_k
from reorder_tf.text.subwords import CARRY_GLUED, CARRY_SPACED, CLOSE_TAG, END, OPEN_TAG

IMPOSSIBLE = -1e9
_CARRIES = (CARRY_SPACED, CARRY_GLUED, OPEN_TAG, CLOSE_TAG)
_READ_AS = (CARRY_SPACED, CARRY_SPACED, OPEN_TAG, CLOSE_TAG)
_FORCING_COST = 6.0  # In log probability, for carrying a word only because the network wants to end.


class Offers(NamedTuple):
    """Each is [hypotheses, offers]."""

    pieces: tf.Tensor
    gains: tf.Tensor  # Log probabilities, or IMPOSSIBLE.
    costs: tf.Tensor  # For repeating what is written, or for stalling.
    places: tf.Tensor  # In the source: what is carried, or else what is attended to most.
    carries: tf.Tensor


def ordinary_offers(gains: tf.Tensor, costs: tf.Tensor, attention: tf.Tensor, count: tf.Tensor) -> Offers:
    """The pieces whose `gains` most exceed their `costs`. Both are [hypotheses, vocabulary]."""
    best, pieces = top_k(gains - costs, count)
    own_costs = tf.gather_nd(costs, in_rows(pieces))
    places = tf.argmax(attention, 1, tf.int32)[:, None] + tf.zeros_like(pieces)
    return Offers(pieces, best + own_costs, own_costs, places, tf.zeros_like(pieces, tf.bool))


def closing_offers(
    distribution: tf.Tensor, attention: tf.Tensor, source: tf.Tensor, allowed: tf.Tensor, may_end: tf.Tensor
) -> Offers:
    """END, and each kind of placeholder, which stands for the `allowed` place that gets most attention.

    `attention`, `source` and `allowed` are [hypotheses, source].
    """
    fitting = allowed[:, None] & (source[:, None] == tf.constant(_READ_AS)[:, None])
    places = tf.argmax(tf.where(fitting, attention[:, None], -1.0), 2, tf.int32)
    ending = distribution[:, END, None]
    carrying = tf.maximum(tf.gather(distribution, _CARRIES, axis=1), ending - _FORCING_COST)
    possible = tf.concat([may_end[:, None], tf.reduce_any(fitting, 2)], 1)
    pieces = tf.zeros_like(possible, tf.int32) + tf.constant((END, *_CARRIES))
    return Offers(
        pieces,
        tf.where(possible, tf.concat([ending, carrying], 1), IMPOSSIBLE),
        tf.zeros_like(pieces, tf.float32),
        tf.pad(places, [[0, 0], [1, 0]]),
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
