"""Which candidates each sentence goes on with."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.decoding.control_flow import take, when
from reorder_tf.decoding.cues import with_one_owing
from reorder_tf.decoding.ranking import Hypotheses, demotion, ranks_of

# In log probability. So far behind its sentence's best, a hypothesis is followed only to fill an n-best list.
_HOPELESS = 3.0


class Options(NamedTuple):
    """Each is [rows] or [sentences]."""

    beam: tf.Tensor
    length_penalty: tf.Tensor
    n_best: tf.Tensor


class Standings(NamedTuple):
    """What follows from the hypotheses that have ended. Each is [sentences, 1]."""

    leader: tf.Tensor  # The best rank.
    length_penalty: tf.Tensor
    room: tf.Tensor  # In the beam.
    wants_more: tf.Tensor  # For its n-best list.

    @classmethod
    def at_start(cls, options: Options) -> "Standings":
        leader = tf.fill(tf.shape(options.beam), IMPOSSIBLE)
        columns = leader, options.length_penalty, options.beam, options.n_best > 1
        return cls(*(column[:, None] for column in columns))

    @classmethod
    def after(cls, ended: Hypotheses, options: Options) -> "Standings":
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
    candidate: tf.Tensor  # Counted through those of all parents.
    hopeless: tf.Tensor


def chosen(
    found: Hypotheses,
    totals: tf.Tensor,
    owes_cue: tf.Tensor | None,
    standings: Standings,
    length: tf.Tensor,
    width: tf.Tensor,
) -> Choice:
    """At most `width` of each sentence's candidates, which all have this `length`.

    Their `totals`, and whether each `owes_cue`, are [hypotheses, candidates].
    """
    sentences, sentence = tf.unique(found.sentence)
    count, rows, own = tf.size(sentences), tf.range(tf.size(sentence)), take(standings, sentences)
    first = tf.math.unsorted_segment_min(rows, sentence, count)
    cell = sentence * width + rows - tf.gather(first, sentence)

    def by_sentence(values: tf.Tensor) -> tf.Tensor:
        """[sentences, width * candidates], filled up with the lowest value."""
        return tf.reshape(tf.math.unsorted_segment_max(values, cell, count * width), (count, -1))

    keys = by_sentence(totals - demotion(found)[:, None])
    level = own.leader * tf.cast(length, tf.float32) ** own.length_penalty
    if owes_cue is not None:
        keys = when(
            owes_cue, lambda: with_one_owing(keys, by_sentence(tf.cast(owes_cue, tf.int32)) > 0, level), keys
        )
    best, columns = tf.math.top_k(keys, width)
    hopeless = best < tf.maximum(best[:, :1], level) - _HOPELESS
    kept = tf.where((~hopeless | own.wants_more) & (tf.range(width) < own.room) & (best > IMPOSSIBLE / 2))
    each = tf.shape(totals)[1]
    candidate = tf.gather_nd(columns + first[:, None] * each, kept)
    parent = candidate // each
    return Choice(parent, candidate, tf.gather_nd(hopeless, kept) | tf.gather(found.hopeless, parent))
