"""Hypotheses, and which of those that have ended are each sentence's best."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.decoding.control_flow import take, when

_DEMOTION = 10_000.0  # Ranks a hopeless one last, so that asking for more does not change the first.


class Hypotheses(NamedTuple):
    """A list, or [sentences, n best]. The shapes below are those of one hypothesis."""

    pieces: tf.Tensor  # [time] ends with END, then PAD
    positions: tf.Tensor  # [time] the source position that each piece copies, or looked at most
    log_probs: tf.Tensor  # [time]
    attention: tf.Tensor  # [source] summed over time
    total: tf.Tensor  # Summed log_probs, less costs until they are ranked. IMPOSSIBLE for no hypothesis.
    hopeless: tf.Tensor
    sentence: tf.Tensor

    @classmethod
    def blank(cls, sentence: tf.Tensor, source_length: tf.Tensor) -> "Hypotheses":
        """An empty hypothesis for each `sentence`."""
        pieces, total = tf.zeros((tf.size(sentence), 0), tf.int32), tf.zeros_like(sentence, tf.float32)
        attention = tf.zeros((tf.size(sentence), source_length))
        return cls(pieces, pieces, tf.cast(pieces, tf.float32), attention, total, total > 0, sentence)


def demotion(found: Hypotheses) -> tf.Tensor:
    return _DEMOTION * tf.cast(found.hopeless, tf.float32)


def ranks_of(ended: Hypotheses, length_penalty: tf.Tensor) -> tf.Tensor:
    """Each hypothesis's score, scaled for its length. `length_penalty` is [sentences]."""
    lengths = tf.reduce_sum(tf.cast(ended.pieces > 0, tf.float32), 1)
    return ended.total / lengths ** tf.gather(length_penalty, ended.sentence) - demotion(ended)


def leaders_of(ended: Hypotheses, length_penalty: tf.Tensor) -> tf.Tensor:
    """The row of each sentence's best. Each has at least one."""
    ranks, sentences = ranks_of(ended, length_penalty), tf.size(length_penalty)
    is_best = ranks == tf.gather(
        tf.math.unsorted_segment_max(ranks, ended.sentence, sentences), ended.sentence
    )
    rows = tf.where(is_best, tf.range(tf.size(ranks)), tf.size(ranks))
    return tf.math.unsorted_segment_min(rows, ended.sentence, sentences)


def best_of(ended: Hypotheses, length_penalty: tf.Tensor, n_best: tf.Tensor) -> tuple[Hypotheses, tf.Tensor]:
    """[sentences, n_best], best first and without repeats, and their rows. Each sentence has at least one."""

    def several() -> tuple[tf.Tensor, tf.Tensor]:
        ranked = tf.argsort(-ranks_of(ended, length_penalty), stable=True)
        ranked = tf.gather(ranked, tf.argsort(tf.gather(ended.sentence, ranked), stable=True))
        whole = tf.gather(tf.concat([ended.sentence[:, None], ended.pieces], 1), ranked)
        distinct, number = tf.raw_ops.UniqueV2(x=whole, axis=[0])
        first = tf.math.unsorted_segment_min(tf.range(tf.size(number)), number, tf.shape(distinct)[0])
        counts = tf.math.unsorted_segment_sum(tf.ones_like(first), distinct[:, 0], tf.size(length_penalty))
        rank, counts = tf.range(n_best), counts[:, None]
        places = tf.cumsum(counts, exclusive=True) + tf.minimum(rank, counts - 1)
        return tf.gather(tf.gather(ranked, first), places), rank < counts

    leaders = leaders_of(ended, length_penalty)[:, None]
    rows, exists = when(tf.greater(n_best, 1), several, (leaders, leaders >= 0))
    best = take(ended, rows)
    return best._replace(total=tf.where(exists, tf.reduce_sum(best.log_probs, 2), IMPOSSIBLE)), rows


def appended(ended: Hypotheses, more: Hypotheses) -> Hypotheses:
    """Both lists as one. The hypotheses of `more` must be at least as long."""
    edges = [[0, 0], [0, tf.shape(more.pieces)[1] - tf.shape(ended.pieces)[1]]]
    return Hypotheses(*(tf.concat(both, 0) for both in zip(_padded(ended, edges), more, strict=True)))


def joined(first: Hypotheses, second: Hypotheses) -> Hypotheses:
    """Both lists as one, whichever has the longer hypotheses."""
    lacking = tf.nn.relu(tf.shape(first.pieces)[1] - tf.shape(second.pieces)[1])
    return appended(first, _padded(second, [[0, 0], [0, lacking]]))


def _padded(found: Hypotheses, edges: list[list[tf.Tensor]]) -> Hypotheses:
    edges = tf.convert_to_tensor(edges)
    timed = "pieces", "positions", "log_probs"
    return found._replace(**{name: tf.pad(getattr(found, name), edges) for name in timed})
