"""Ranks translations by the network and the check, and searches again for what the best one lacks."""

from collections.abc import Callable

import tensorflow as tf

from reorder_tf.decoding.beam_search import Request
from reorder_tf.decoding.ranking import Hypotheses, best_of, joined, take
from reorder_tf.graph.adequacy.check import Findings
from reorder_tf.graph.ops import flat
from reorder_tf.text.subwords import PAD

_ROUNDS = 2
Round = tuple[tf.Tensor, tf.Tensor, tf.Tensor, Hypotheses, Findings]


def checked_search(
    search: Callable[[Request], Hypotheses], check: Callable[[Hypotheses], Findings], request: Request
) -> tuple[Hypotheses, Findings]:
    """All that have ended, less their costs, and the findings on each. A loop keeps the graph small."""

    def next_round(
        done: tf.Tensor, rows: tf.Tensor, cues: tf.Tensor, ended: Hypotheses, judged: Findings
    ) -> Round:
        asked = take(request, rows)
        # The hypothesis that still owes its cue takes one more place in the beam.
        n_best = tf.where(done == 0, asked.n_best, 1)
        found = search(asked._replace(cues=cues, beam=asked.beam + done, n_best=n_best))
        found = found._replace(sentence=tf.gather(rows, found.sentence))
        findings = check(found)
        ended = joined(ended, found._replace(total=found.total - findings.cost))
        judged = Findings(*(tf.concat(both, 0) for both in zip(judged, findings, strict=True)))
        best = best_of(ended, request.length_penalty, 1)[1][:, 0]
        cues = tf.gather(judged.cues, best)
        rows = flat.places_of(tf.reduce_any(cues != PAD, 1))
        return done + 1, rows, tf.gather(cues, rows), ended, judged

    rows, nothing = tf.range(tf.size(request.beam)), tf.zeros([0], tf.int32)
    blank = Hypotheses.blank(nothing, tf.shape(request.copied)[1]), Findings.none(0)
    start = tf.constant(0), rows, Findings.none(tf.size(rows)).cues, *blank
    return tf.while_loop(
        lambda done, rows, *_: (done < _ROUNDS) & (tf.size(rows) > 0),
        next_round,
        start,
        tf.nest.map_structure(lambda part: tf.TensorShape([None] * part.shape.rank), start),
        parallel_iterations=1,
    )[3:]
