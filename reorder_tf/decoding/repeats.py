"""Keeps a translation from saying twice what its source says once."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.candidates import in_rows
from reorder_tf.text.subwords import PAD

_LONGEST_RUN = 3
# All in log probability, and chosen on dev text.
_RUN_COST = 0.6  # For each piece before it that is repeated with it.
_SAME_PLACE_COST = 3.0  # For attending to the place that it was written from before.
_STUTTER_COST = 2.0  # For ending a phrase that comes twice in a row.
_ENOUGH_ELSEWHERE = 0.5  # With this much attention on another copy of that place's piece, it costs nothing.


class SourceRepeats(NamedTuple):
    most: tf.Tensor  # [sentences] how often the commonest piece occurs
    first: tf.Tensor  # [sentences, source] where each piece first occurs


class History(NamedTuple):
    """Each is [hypotheses, time]."""

    pieces: tf.Tensor
    runs: tf.Tensor  # How many of the last pieces also stand just before this one.


def source_repeats(source: tf.Tensor) -> SourceRepeats:
    same = (source[:, None] == source[..., None]) & (source != PAD)[..., None]
    positions = tf.range(tf.shape(source)[1])
    return SourceRepeats(
        tf.reduce_max(tf.math.count_nonzero(same, 2, dtype=tf.int32), 1),
        tf.reduce_min(tf.where(same, positions, positions[:, None]), 2),
    )


def history_of(pieces: tf.Tensor) -> History:
    padded = tf.pad(pieces, [[0, 0], [_LONGEST_RUN, 0]])
    runs = tf.zeros_like(pieces)
    for back in range(1, _LONGEST_RUN + 1):
        agrees = padded[:, _LONGEST_RUN - back : -back] == padded[:, -back, None]
        runs += tf.cast(agrees & (runs == back - 1), tf.int32)
    return History(pieces, runs)


def repeat_costs(
    history: History, positions: tf.Tensor, attention: tf.Tensor, first: tf.Tensor, opens_word: np.ndarray
) -> tf.Tensor:
    """What each piece costs as the next, [hypotheses, vocabulary]. One that `history` lacks is free.

    The source `positions` that `history` was written from are [hypotheses, time]. The next step's
    `attention` and `SourceRepeats.first` are [hypotheses, source], and `opens_word` is [vocabulary].
    """
    pieces, run = history
    time, earlier = tf.shape(pieces)[1], in_rows(positions)
    stutters = tf.cast(time - tf.range(time) <= run + 1, tf.float32)
    here = tf.gather_nd(attention, earlier)
    on_copies = tf.scatter_nd(in_rows(first), attention, tf.shape(attention))
    elsewhere = tf.gather_nd(on_copies, in_rows(tf.gather_nd(first, earlier))) - here
    # One piece that comes twice inside a word is only spelling.
    counts = tf.gather(opens_word, pieces) | (run > 0)
    costs = _RUN_COST * tf.cast(run, tf.float32) + _SAME_PLACE_COST * here + _STUTTER_COST * stutters
    costs = tf.where(counts, costs, 0.0) * tf.nn.relu(1 - elsewhere / _ENOUGH_ELSEWHERE)
    free = tf.zeros((tf.shape(pieces)[0], len(opens_word)))
    return tf.tensor_scatter_nd_max(free, in_rows(pieces), costs)


def repeats_too_often(history: History, pieces: tf.Tensor, most: tf.Tensor, limit: tf.Tensor) -> tf.Tensor:
    """Whether a candidate would write three pieces more often than the source has any one, or one far more.

    `pieces` and the result are [hypotheses, candidates], and `most` and `limit` are [hypotheses].
    """
    same = history.pieces[:, None] == pieces[..., None]
    alone, in_threes = (
        tf.reduce_sum(tf.cast(uses, tf.int32), 2) for uses in (same, same & (history.runs >= 2)[:, None])
    )
    return (in_threes >= most[:, None]) | (alone >= (most + limit // 8)[:, None])
