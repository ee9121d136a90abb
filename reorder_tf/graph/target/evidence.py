"""The evidence that a translation may be wrong."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.coverage import Omissions
from reorder_tf.decoding.ranking import Hypotheses
from reorder_tf.graph.adequacy.check import GRAVE, Findings
from reorder_tf.graph.ops import flat
from reorder_tf.text.subwords import PAD

_SURELY_NEEDED, _LIKELY_DROPPED = 0.75, 0.4


class Evidence(NamedTuple):
    """Each is [sentences]."""

    sure_characters: tf.Tensor  # The mean probability of the output's characters.
    mean_probability: tf.Tensor
    least_probability: tf.Tensor
    whole_probability: tf.Tensor
    unmatched: tf.Tensor  # The share of the source that none of its usual translations answers.
    dropped: tf.Tensor
    usual: tf.Tensor  # How regularly the corpus translates the source's pieces.
    unknown: tf.Tensor
    rarity: tf.Tensor
    copied: tf.Tensor  # The share of the output's characters.
    brevity: tf.Tensor
    length_ratio: tf.Tensor
    repetition: tf.Tensor
    missing: tf.Tensor  # By the check, from 0 to 1.
    added: tf.Tensor


# The weights of the evidence, and a constant, for an export that has no dev text to be calibrated on.
PRIOR = (*Evidence(2.0, 2.0, 0.5, 0.6, -1.0, -0.3, 0.8, -0.3, -1.2, 0.5, 0.0, -0.1, -1.0, -0.5, -0.5), -2.7)


def evidence_of(
    best: Hypotheses,
    left_out: Omissions,
    findings: Findings,
    source: tf.Tensor,
    need: tf.Tensor,
    unknown: tf.Tensor,
    rarity: tf.Tensor,
    sizes: tf.Tensor,
    copied_sizes: tf.Tensor,
) -> tf.Tensor:
    """[sentences, evidence]. `sizes` and `copied_sizes` [sentences, time] count each piece's characters."""
    written, read = (tf.math.count_nonzero(ids, 1, dtype=tf.float32) for ids in (best.pieces, source))
    characters = tf.maximum(tf.reduce_sum(sizes + copied_sizes, 1), 1)
    twice = (best.pieces == flat.shifted(best.pieces, 1, PAD)) | (
        best.pieces == flat.shifted(best.pieces, 2, PAD)
    )
    evidence = Evidence(
        sure_characters=tf.reduce_sum(sizes * tf.exp(best.log_probs) + copied_sizes, 1) / characters,
        mean_probability=tf.exp(best.total / written),
        least_probability=tf.exp(tf.reduce_min(best.log_probs, 1)),
        whole_probability=tf.exp(best.total / 2),
        unmatched=tf.reduce_sum(left_out.unmatched, 1) / read,
        dropped=tf.reduce_max(left_out.dropped, 1),
        usual=tf.reduce_sum(need, 1) / read,
        unknown=tf.math.count_nonzero(unknown, 1, dtype=tf.float32) / read,
        rarity=tf.reduce_sum(rarity, 1) / read,
        copied=tf.reduce_sum(copied_sizes, 1) / characters,
        brevity=2 / written,
        length_ratio=tf.math.log(written / read),
        repetition=tf.math.count_nonzero(twice & (best.pieces != PAD), 1, dtype=tf.float32) / written,
        missing=tf.tanh(findings.missing / GRAVE),
        added=tf.tanh(findings.added / GRAVE),
    )
    return tf.stack(evidence, 1)


def seems_untranslated(left_out: Omissions) -> tf.Tensor:
    """For an export that was given no corpus to learn a check from."""
    return (left_out.unmatched > _SURELY_NEEDED) | (left_out.dropped > _LIKELY_DROPPED)


def repeats_itself(pieces: tf.Tensor, source: tf.Tensor) -> tf.Tensor:
    """Whether two pieces come twice in a row, or one three times, where the source has nothing like it."""

    def stutters(ids: tf.Tensor) -> tf.Tensor:
        again = (ids == flat.shifted(ids, 2, PAD)) & (ids != PAD)
        return tf.reduce_any(again & (flat.shifted(again, 1, False) | (ids == flat.shifted(ids, 1, PAD))), 1)

    return stutters(pieces) & ~stutters(source)
