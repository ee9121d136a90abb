"""Makes a search write one of a few pieces, the cues, wherever that fits best (after Post and Vilar 2018)."""

import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.decoding.control_flow import when


def owes_after(owes: tf.Tensor, cues: tf.Tensor, sentence: tf.Tensor, pieces: tf.Tensor) -> tf.Tensor:
    """Whether a cue is still owed after each of `pieces` [hypotheses, candidates].

    `owes` and `sentence` are [hypotheses], and `cues` is [sentences, cues].
    """

    def compute() -> tf.Tensor:
        return owes[:, None] & tf.reduce_all(pieces[..., None] != tf.gather(cues, sentence)[:, None], 2)

    return when(owes, compute, tf.zeros_like(pieces, tf.bool))


def with_one_owing(keys: tf.Tensor, owes: tf.Tensor, level: tf.Tensor) -> tf.Tensor:
    """Of each sentence's candidates that still owe a cue, the best comes first and the others drop out.

    So a cue is tried at each place in turn, and those that have one compete only with each other.
    `keys` and `owes` are [sentences, candidates]. `level` [sentences, 1] is the key of the best ended one.
    """
    owing, others = tf.where(owes, keys, IMPOSSIBLE), tf.where(owes, IMPOSSIBLE, keys)
    is_best = tf.range(tf.shape(keys)[1]) == tf.argmax(owing, 1, tf.int32)[:, None]
    lead = tf.maximum(tf.reduce_max(others, 1, keepdims=True), level)
    leading = tf.where(lead > IMPOSSIBLE / 2, lead + 1e-3, keys)
    return tf.where(is_best & (owing > IMPOSSIBLE / 2), leading, others)
