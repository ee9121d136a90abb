"""Keeps a translation from saying twice what its source says once."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.candidates import Candidates
from reorder_tf.text.subwords import PAD

_LONGEST_RUN = 3
# All in log probability, and chosen on dev text.
_RUN_COST = 0.6  # For each piece before it that is repeated with it.
_SAME_PLACE_COST = 3.0  # For attending to the place that it was written from before.
_STUTTER_COST = 2.0  # For ending a phrase that comes twice in a row.
_ENOUGH_ELSEWHERE = 0.5  # With this much attention on another copy of that place's piece, it costs nothing.


class SourceRepeats(NamedTuple):
    """Each has a row for each sentence, or for each hypothesis."""

    most: tf.Tensor  # [.., 1] how often the commonest piece occurs
    far_more: tf.Tensor  # [.., 1]
    first: tf.Tensor  # [.., source] where each piece first occurs


class History(NamedTuple):
    """Each is [hypotheses, time]."""

    pieces: tf.Tensor
    runs: tf.Tensor  # How many of the last pieces also stand just before this one.

    def after(self, piece: tf.Tensor) -> "History":
        """`piece` is [hypotheses, 1]."""
        runs = tf.where(self.pieces == piece, tf.minimum(self.runs + 1, _LONGEST_RUN), 0)
        return History(tf.concat([self.pieces, piece], 1), tf.concat([tf.zeros_like(piece), runs], 1))


def source_repeats(source: tf.Tensor, limit: tf.Tensor) -> SourceRepeats:
    """`limit` [sentences, 1] is the most pieces that a translation may have."""
    same = (source[:, None] == source[..., None]) & (source != PAD)[..., None]
    positions = tf.range(tf.shape(source)[1])
    most = tf.reduce_max(tf.reduce_sum(tf.cast(same, tf.float32), 2), 1, keepdims=True)
    first = tf.reduce_min(tf.where(same, positions, positions[:, None]), 2)
    return SourceRepeats(most, most + tf.cast(limit // 8, tf.float32), first)


def repeat_costs(
    history: History, positions: tf.Tensor, attention: tf.Tensor, first: tf.Tensor, opens_word: np.ndarray
) -> tf.Tensor:
    """What it costs to write each piece of `history` again, [hypotheses, time].

    The source `positions` that `history` was written from are [hypotheses, time]. The next step's
    `attention` and `SourceRepeats.first` are [hypotheses, source], and `opens_word` is [vocabulary].
    """
    pieces, run = history
    stutters = tf.cast(tf.range(tf.shape(pieces)[1] - 1, -1, -1) <= run, tf.float32)
    here = tf.gather(attention, positions, batch_dims=1)
    on_copies = tf.raw_ops.DenseBincount(input=first, size=tf.shape(first)[1], weights=attention)
    elsewhere = tf.gather(on_copies, tf.gather(first, positions, batch_dims=1), batch_dims=1) - here
    # One piece that comes twice inside a word is only spelling.
    counts = tf.gather(opens_word, pieces) | (run > 0)
    costs = _RUN_COST * tf.cast(run, tf.float32) + _SAME_PLACE_COST * here + _STUTTER_COST * stutters
    return tf.where(counts, costs, 0.0) * tf.nn.relu(1 - elsewhere / _ENOUGH_ELSEWHERE)


def without_repeats(
    candidates: Candidates, history: History, costs: tf.Tensor, source: SourceRepeats
) -> Candidates:
    """Gives each candidate the highest of its piece's `repeat_costs`.

    It bars those that would write three pieces more often than the source has any one, or one far more.
    """
    same = tf.cast(history.pieces[:, None] == candidates.pieces[..., None], tf.float32)
    in_threes = same * tf.cast(history.runs >= 2, tf.float32)[:, None]
    too_often = (tf.reduce_sum(in_threes, 2) >= source.most) | (tf.reduce_sum(same, 2) >= source.far_more)
    return candidates._replace(costs=tf.nn.relu(tf.reduce_max(same * costs[:, None], 2))).without(too_often)
