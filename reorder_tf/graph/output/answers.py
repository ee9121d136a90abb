"""The outputs of a search: each row's n best translations, each with its confidence, warnings and links."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.decoding.control_flow import when
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.output.assembling import Translated, row_texts, segment_texts
from reorder_tf.graph.output.quality_estimation import LOW_CONFIDENCE, LOW_IF_PRETRAINED, estimate
from reorder_tf.graph.source.reading import Layout
from reorder_tf.graph.target.writing import Surroundings
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import AS_ONE_WORD

# The outputs that each of the n best has, by their name for the best, and their name for the whole list.
N_BEST_LISTS = {
    "translation": "translations",
    "score": "scores",
    "confidence": "confidences",
    "warnings": "all_warnings",
    "links": "all_links",
}
_TYPES = {
    **dict.fromkeys(("translation", "warnings", "links", "origin"), tf.string),
    **dict.fromkeys(("score", "confidence", "evidence"), tf.float32),
}


class Asked(NamedTuple):
    """What a request asks for."""

    raw: tf.Tensor  # [rows] without their contexts
    is_accepted: tf.Tensor  # [rows]
    n_best: tf.Tensor  # [rows]
    explain: tf.Tensor  # Whether it wants `words`, `order` and `links`.


def answers(
    asked: Asked,
    translated: Translated,
    surroundings: Surroundings,
    positions: tf.Tensor,
    calibration: tf.Tensor,
    codec: Codec,
) -> dict[str, tf.Tensor]:
    """Each output is [rows] for the best translation, or [rows, n best], filled up with "" or 0.

    A row's nth translation joins the nth of each of its sentences. A row that the network has no part in
    has one translation, with a score of 0. `positions` [words] is where each word lands in the preordering.
    """
    layout, blank = translated.layout, tf.zeros_like(asked.raw)
    space, low = codec.target.rules.space, LOW_IF_PRETRAINED if codec.translator else LOW_CONFIDENCE
    wanted = tf.where(layout.in_rows(translated.wanted), asked.n_best, 1)

    def answer(rank: tf.Tensor) -> dict[str, tf.Tensor]:
        ranked = translated._replace(found=translated.found.ranked(rank))
        outputs = segment_texts(ranked, surroundings, space)
        total, length = layout.row_sums(ranked.found.total), layout.row_sums(ranked.found.length)
        parts = {
            "translation": row_texts(ranked, outputs, asked.raw),
            "score": tf.math.divide_no_nan(total, length),
            "links": when(asked.explain, lambda: _links(ranked, outputs, space), blank),
            **estimate(ranked, calibration, low, asked.is_accepted),
        }
        exists = (total > IMPOSSIBLE / 2) & (rank < wanted)
        return parts | {
            name: tf.where(exists, parts[name], tf.zeros_like(parts[name])) for name in N_BEST_LISTS
        }

    ranks = tf.range(tf.shape(translated.found.text)[1])
    by_rank = tf.map_fn(answer, ranks, fn_output_signature=_TYPES, parallel_iterations=1)
    return {
        **{name: values[0] for name, values in by_rank.items()},
        **{plural: tf.transpose(by_rank[name]) for name, plural in N_BEST_LISTS.items()},
        **when(asked.explain, lambda: _reading(layout, positions), {"words": blank, "order": blank}),
    }


def _reading(layout: Layout, positions: tf.Tensor) -> dict[str, tf.Tensor]:
    """[rows]: the source words, and the order that the network reads them in."""
    row = tf.gather(layout.row, layout.sentence_of_word)
    order = tf.math.invert_permutation(positions) - flat.rank_in(row, row - 1)
    return {
        "words": flat.join(text.rewrite(layout.words.written, AS_ONE_WORD), row, layout.rows, " "),
        "order": flat.join(tf.strings.as_string(order), row, layout.rows, " "),
    }


def _links(translated: Translated, outputs: tf.Tensor, space: str) -> tf.Tensor:
    """[rows]: pairs such as `0-1` of a source word and a target word, both counted within the row."""
    layout, links = translated.layout, translated.found.links
    sentence, source, target = tf.unstack(tf.gather(links, tf.argsort(links[:, 0], stable=True)), 3, axis=1)

    def earlier_words() -> tf.Tensor:
        in_segment = _words_before(translated.found.text + space, layout.segment, tf.size(outputs))
        in_row = _words_before(outputs, layout.segments.row, layout.rows)
        return in_segment + tf.gather(in_row, layout.segment)

    is_later = ~flat.starts(layout.segment) | ~tf.gather(flat.starts(layout.segments.row), layout.segment)
    target += tf.gather(when(is_later, earlier_words, tf.zeros_like(layout.segment)), sentence)
    source, target = tf.unstack(tf.raw_ops.UniqueV2(x=tf.stack([source, target], 1), axis=[0]).y, 2, axis=1)
    row_of_word = tf.gather(layout.row, layout.sentence_of_word)
    row = tf.gather(row_of_word, source)
    source -= flat.rank_in(row_of_word, row - 1)
    return flat.join(tf.strings.as_string(source) + "-" + tf.strings.as_string(target), row, layout.rows, " ")


def _words_before(outputs: tf.Tensor, row: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """For each of the consecutive `outputs` of rows, how many of its row's words end before it."""
    cut, is_space = text.around(outputs, r"\s+")
    real = flat.places_of(cut.parts != "")
    owner, is_space = tf.gather(cut.owner, real), tf.gather(is_space, real)
    ends_word = is_space & ~flat.shifted(is_space, 1, True) & ~flat.starts(tf.gather(row, owner))
    counts = flat.count(ends_word, owner, tf.size(outputs))
    before_row = tf.cumsum(flat.count(counts, row, rows), exclusive=True)
    return tf.cumsum(counts, exclusive=True) - tf.gather(before_row, row)
