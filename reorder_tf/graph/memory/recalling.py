"""What the memory has for a request: for each whole row, or else for its sentences."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.graph.memory.lookup import GraphMemory, Hits
from reorder_tf.graph.ops import flat
from reorder_tf.graph.source.reading import Layout


class Recalled(NamedTuple):
    row: tf.Tensor  # [rows] the memory's translation, or nothing
    segment: tf.Tensor  # [segments] likewise
    sentence: tf.Tensor  # [sentences] whether its segment or its row has one
    is_approved: tf.Tensor  # [rows]
    warnings: dict[str, tf.Tensor]  # [rows] for each


def recall(
    memory: GraphMemory | None,
    raw: tf.Tensor,
    contexts: tf.Tensor,
    layout: Layout,
    is_acronym: tf.Tensor,
    remember: tf.Tensor,
) -> Recalled:
    """`raw` and `contexts` are [rows], and `is_acronym` is [words]. Only a whole row can be approved."""
    rows, row = layout.rows, layout.segments.row
    is_part = tf.gather(flat.count(tf.ones_like(row), row, rows) > 1, row)
    has_words = flat.count(tf.ones_like(layout.segment), layout.segment, tf.size(row)) > 0
    asked = tf.concat([raw, tf.where(is_part & has_words, layout.segments.written, "")], 0)
    owner = tf.concat([tf.range(rows), row], 0)
    hits = Hits(tf.zeros_like(asked), tf.zeros_like(owner, tf.bool), {})
    if memory:
        acronyms = flat.count(is_acronym, layout.words.segment, tf.size(row))
        has_acronym = tf.concat([flat.count(acronyms, row, rows), acronyms], 0) > 0
        hits = memory(tf.where(remember, asked, ""), tf.gather(contexts, owner), has_acronym)
    of_row, of_segment = hits.translation[:rows], hits.translation[rows:]
    known = (tf.gather(of_row, layout.row) != "") | (tf.gather(of_segment, layout.segment) != "")
    warnings = {
        warning: tf.where(of_row == "", flat.count(flags, owner, rows) > 0, flags[:rows])
        for warning, flags in hits.warnings.items()
    }
    return Recalled(of_row, of_segment, known, hits.is_approved[:rows], warnings)
