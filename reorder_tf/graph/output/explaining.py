"""The source words, their order and the attention links of each row, as text."""

import tensorflow as tf

from reorder_tf.decoding.control_flow import when
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.output.assembling import Translated
from reorder_tf.text.rule_table import AS_ONE_WORD


def _words_before(outputs: tf.Tensor, row: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """For each of the consecutive `outputs` of rows, how many of its row's words end before it."""
    cut, is_space = text.around(outputs, r"\s+")
    real = flat.places_of(cut.parts != "")
    owner, is_space = tf.gather(cut.owner, real), tf.gather(is_space, real)
    ends_word = is_space & ~flat.shifted(is_space, 1, True) & ~flat.starts(tf.gather(row, owner))
    counts = flat.count(ends_word, owner, tf.size(outputs))
    return tf.cumsum(counts, exclusive=True) - tf.gather(
        tf.cumsum(flat.count(counts, row, rows), exclusive=True), row
    )


def _row_links(translated: Translated, outputs: tf.Tensor, space: str) -> tf.Tensor:
    """[links, 2]: the source word, counted over all rows, and the target word within its row."""
    layout, links = translated.layout, translated.found.links
    sentence, source, target = tf.unstack(tf.gather(links, tf.argsort(links[:, 0], stable=True)), 3, axis=1)

    def before() -> tf.Tensor:
        in_segment = _words_before(translated.found.text[:, 0] + space, layout.segment, tf.size(outputs))
        return in_segment + tf.gather(
            _words_before(outputs, layout.segments.row, layout.rows), layout.segment
        )

    is_later = ~flat.starts(layout.segment) | ~tf.gather(flat.starts(layout.segments.row), layout.segment)
    earlier = when(is_later, before, tf.zeros_like(layout.segment))
    return tf.stack([source, target + tf.gather(earlier, sentence)], 1)


def explain(
    translated: Translated, positions: tf.Tensor, outputs: tf.Tensor, space: str
) -> dict[str, tf.Tensor]:
    """`positions` [words] is where each word lands, and `outputs` [segments] is the best translation."""
    layout, rows = translated.layout, translated.layout.rows
    row, links = tf.gather(layout.row, layout.sentence_of_word), _row_links(translated, outputs, space)
    first = flat.rank_in(row, row - 1)
    order = tf.math.invert_permutation(positions) - first
    source, target = tf.unstack(tf.raw_ops.UniqueV2(x=links, axis=[0]).y, 2, axis=1)
    pairs = tf.strings.as_string(source - tf.gather(first, source)) + "-" + tf.strings.as_string(target)
    return {
        "words": flat.join(text.rewrite(layout.words.written, AS_ONE_WORD), row, rows, " "),
        "order": flat.join(tf.strings.as_string(order), row, rows, " "),
        "links": flat.join(pairs, tf.gather(row, source), rows, " "),
    }
