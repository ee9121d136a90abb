"""Which candidates each sentence goes on with.

A search may be given *forced* pieces, of which it must write one wherever that fits best (after Post and
Vilar 2018). Until it has, a hypothesis *owes* it.
"""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.decoding.control_flow import take, when
from reorder_tf.decoding.ranking import Hypotheses, demotion, ranks_of

# In log probability. So far behind its sentence's best, a hypothesis is followed only to fill an n-best list.
# Twice this margin gains about 0.2 chrF, and takes a quarter longer.
_HOPELESS = 1.5


class Options(NamedTuple):
    """Each is [rows] or [sentences]."""

    beam: tf.Tensor
    length_penalty: tf.Tensor
    n_best: tf.Tensor


class Finished(NamedTuple):
    """The best finished score of each sentence, and the room left in its beam. Each is [sentences, 1]."""

    leader: tf.Tensor  # The best rank.
    length_penalty: tf.Tensor
    room: tf.Tensor  # In the beam.
    wants_more: tf.Tensor  # For its n-best list.

    @classmethod
    def at_start(cls, options: Options) -> "Finished":
        leader = tf.fill(tf.shape(options.beam), IMPOSSIBLE)
        columns = leader, options.length_penalty, options.beam, options.n_best > 1
        return cls(*(column[:, None] for column in columns))

    @classmethod
    def after(cls, ended: Hypotheses, options: Options) -> "Finished":
        sentences = tf.size(options.beam)
        leader = tf.math.unsorted_segment_max(
            ranks_of(ended, options.length_penalty), ended.sentence, sentences
        )
        hopeful, every = (
            tf.math.unsorted_segment_sum(counted, ended.sentence, sentences)
            for counted in (tf.cast(~ended.hopeless, tf.int32), tf.ones_like(ended.sentence))
        )
        wants_more = (options.n_best > 1) & (every < options.n_best)
        columns = tf.maximum(leader, IMPOSSIBLE), options.length_penalty, options.beam - hopeful, wants_more
        return cls(*(column[:, None] for column in columns))


class Choice(NamedTuple):
    """Each is [hypotheses], sentence by sentence and best first."""

    parent: tf.Tensor
    candidate: tf.Tensor  # [.., 2] its parent, and its column
    hopeless: tf.Tensor


def chosen(
    found: Hypotheses,
    totals: tf.Tensor,
    owes_forced: tf.Tensor,
    still_owing: Callable[[], tf.Tensor],
    finished: Finished,
    length: tf.Tensor,
    width: tf.Tensor,
) -> Choice:
    """At most `width` of each sentence's candidates, which all have this `length`.

    Their `totals` are [hypotheses, candidates]. So is `still_owing()`, where a hypothesis `owes_forced`.
    """
    sentences, sentence = tf.unique(found.sentence)
    count, rows, so_far = tf.size(sentences), tf.range(tf.size(sentence)), take(finished, sentences)
    first = tf.math.unsorted_segment_min(rows, sentence, count)
    cell = sentence * width + rows - tf.gather(first, sentence)

    def by_sentence(values: tf.Tensor) -> tf.Tensor:
        """[sentences, width * candidates], filled up with the lowest value."""
        return tf.reshape(tf.math.unsorted_segment_max(values, cell, count * width), (count, -1))

    keys = by_sentence(totals - demotion(found)[:, None])
    level = so_far.leader * tf.cast(length, tf.float32) ** so_far.length_penalty
    keys = when(
        owes_forced,
        lambda: with_one_owing(keys, by_sentence(tf.cast(still_owing(), tf.int32)) > 0, level),
        keys,
    )
    best, columns = tf.math.top_k(keys, width)
    hopeless = best < tf.maximum(tf.reduce_max(best, 1, keepdims=True), level) - _HOPELESS
    kept = tf.where(
        (~hopeless | so_far.wants_more) & (tf.range(width) < so_far.room) & (best > IMPOSSIBLE / 2)
    )
    each = tf.shape(totals)[1]
    candidate = tf.gather_nd(columns + first[:, None] * each, kept)
    parent = candidate // each
    is_hopeless = tf.gather_nd(hopeless, kept) | tf.gather(found.hopeless, parent)
    return Choice(parent, tf.stack([parent, candidate % each], 1), is_hopeless)


def owes_after(owes: tf.Tensor, forced: tf.Tensor, sentence: tf.Tensor, pieces: tf.Tensor) -> tf.Tensor:
    """Whether a forced piece is still owed after each of `pieces` [hypotheses, candidates].

    `owes` and `sentence` are [hypotheses], and `forced` is [sentences, forced].
    """
    return owes[:, None] & tf.reduce_all(pieces[..., None] != tf.gather(forced, sentence)[:, None], 2)


def with_one_owing(keys: tf.Tensor, owes: tf.Tensor, level: tf.Tensor) -> tf.Tensor:
    """Of each sentence's candidates that owe a forced piece, puts the best first and drops the others.

    So the piece is tried at each place in turn, and hypotheses that have it compete only with each other.
    `keys` and `owes` are [sentences, candidates]. `level` [sentences, 1] is the key of the best ended one.
    """
    owing, others = tf.where(owes, keys, IMPOSSIBLE), tf.where(owes, IMPOSSIBLE, keys)
    is_best = tf.range(tf.shape(keys)[1]) == tf.argmax(owing, 1, tf.int32)[:, None]
    lead = tf.maximum(tf.reduce_max(others, 1, keepdims=True), level)
    leading = tf.where(lead > IMPOSSIBLE / 2, lead + 1e-3, keys)
    return tf.where(is_best & (owing > IMPOSSIBLE / 2), leading, others)
