"""Draws the search towards the n-grams of similar sentences' translations (Zhang et al. 2018)."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.text.subwords import PAD, START

_CONTEXT = 3  # Pieces.
# In log probability, for a match that is the request itself, and chosen on dev text.
_PIECE_REWARD = 6.0
_CONTEXT_REWARD = 6.0  # For each piece before it that the hypothesis has too.


class Guide(NamedTuple):
    """The near matches of each sentence, or of each hypothesis."""

    pieces: tf.Tensor  # [.., matches, time] their translations, closed by END
    weights: tf.Tensor  # [.., matches, time] from 0 to 1: how far each piece can be trusted
    shared: tf.Tensor  # [.., matches, source] 1 for each piece of the request that the match's source has


def shifts(guide: Guide, written: tf.Tensor, attention: tf.Tensor, distribution: tf.Tensor) -> tf.Tensor:
    """What turns the network's `distribution` into the guided one. Both are [hypotheses, vocabulary].

    A match has no say while `attention` [hypotheses, source] is on words that it lacks, such as a "not".
    """
    # The fillers differ, or every match would seem to be followed from the start.
    written = tf.pad(written, [[0, 0], [_CONTEXT, 0]], constant_values=START)
    before = tf.pad(guide.pieces, [[0, 0], [0, 0], [_CONTEXT, 0]], constant_values=PAD)
    follows, rewards = True, _PIECE_REWARD
    for back in range(1, _CONTEXT + 1):
        follows &= before[..., _CONTEXT - back : -back] == written[:, -back, None, None]
        rewards += _CONTEXT_REWARD * tf.cast(follows, tf.float32)
    rewards *= guide.weights * tf.reduce_sum(guide.shared * attention[:, None], 2, keepdims=True)

    shape = tf.shape(distribution)
    cells = guide.pieces + shape[1] * tf.range(shape[0])[:, None, None]
    highest = tf.math.unsorted_segment_max(rewards, cells, tf.size(distribution))
    highest = tf.reshape(tf.nn.relu(highest), shape)
    return highest - tf.reduce_logsumexp(distribution + highest, 1, keepdims=True)
