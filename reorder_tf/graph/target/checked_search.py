"""Ranks translations by the network and the check, and searches again for what the best one lacks."""

from collections.abc import Callable

import tensorflow as tf

from reorder_tf.decoding.control_flow import loop
from reorder_tf.decoding.ranking import Hypotheses, joined, leaders_of
from reorder_tf.decoding.selection import Options
from reorder_tf.graph.adequacy.check import Findings
from reorder_tf.graph.ops import flat
from reorder_tf.text.subwords import PAD

_ROUNDS = 2
Round = tuple[tf.Tensor, tf.Tensor, tf.Tensor, Hypotheses, Findings]


def checked_search(
    search: Callable[[tf.Tensor, Options, tf.Tensor], Hypotheses],
    check: Callable[[Hypotheses], Findings],
    options: Options,
    source_length: tf.Tensor,
) -> tuple[Hypotheses, Findings]:
    """All that have ended, less their costs, and the findings on each. A loop keeps the graph small."""

    def next_round(
        done: tf.Tensor, sentences: tf.Tensor, cues: tf.Tensor, ended: Hypotheses, judged: Findings
    ) -> Round:
        # The hypothesis that still owes its cue takes one more place in the beam.
        asked = options._replace(beam=options.beam + done, n_best=tf.where(done == 0, options.n_best, 1))
        found = search(sentences, asked, cues)
        findings = check(found)
        ended = joined(ended, found._replace(total=found.total - findings.cost))
        judged = Findings(*(tf.concat(both, 0) for both in zip(judged, findings, strict=True)))
        cues = tf.gather(judged.cues, leaders_of(ended, options.length_penalty))
        return done + 1, flat.places_of(tf.reduce_any(cues != PAD, 1)), cues, ended, judged

    count = tf.size(options.beam)
    blank = Hypotheses.blank(tf.zeros([0], tf.int32), source_length), Findings.none(0)
    start = tf.constant(0), tf.range(count), Findings.none(count).cues, *blank
    *_, ended, judged = loop(
        lambda done, sentences, *_: (done < _ROUNDS) & (tf.size(sentences) > 0), next_round, start
    )
    return ended, judged
