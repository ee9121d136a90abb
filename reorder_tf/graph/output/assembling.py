"""Puts each row together from the network's sentences, the memory's, and what stays as it is."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.decoding.control_flow import changed_where
from reorder_tf.graph.memory.lookup import Recalled
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Layout
from reorder_tf.graph.target.sentences import Translations
from reorder_tf.graph.target.writing import Surroundings
from reorder_tf.text import spans


class Translated(NamedTuple):
    """What has become of a request's sentences, before its answers are put together."""

    layout: Layout
    copied: Copied
    recalled: Recalled
    wanted: tf.Tensor  # [sentences] whether the network has translated it
    found: Translations


def segment_texts(translated: Translated, words: Surroundings, space: str) -> tf.Tensor:
    """[segments, n best]."""
    layout, copied, recalled, wanted, found = translated
    segments = layout.segments
    # A sentence that the network does not translate keeps its words, with terms and numbers rewritten.
    kept = tf.where(flat.starts(layout.words.segment), words.opening_text, words.text)
    kept = tf.where(copied.is_silent, "", tf.where(words.is_spaced, " ", "") + kept)
    plain = text.bare(flat.join(kept, layout.sentence_of_word, tf.size(wanted)))
    sentences = tf.where(wanted[:, None] & found.is_sound, found.text, plain[:, None])
    joined = flat.join(sentences, layout.segment, tf.size(segments.row), space)
    sources = tf.broadcast_to(segments.masked[:, None], tf.shape(joined))
    wrapped = changed_where(text.matches(sources, "(?s).*\n.*"), _rewrapped, joined, sources)
    written = tf.strings.regex_replace(wrapped, spans.INNER_SPACE, " ")
    otherwise = tf.where(recalled.segment == "", segments.written, recalled.segment)
    return tf.where(
        (_is_rewritten(translated) & (recalled.segment == ""))[:, None], written, otherwise[:, None]
    )


def row_texts(
    translated: Translated, outputs: tf.Tensor, raw: tf.Tensor, n_best: tf.Tensor
) -> dict[str, tf.Tensor]:
    """A row that the network has no part in has one translation, with a score of 0."""
    layout, _, recalled, wanted, found = translated
    row = layout.segments.row
    changed = flat.count(_is_rewritten(translated) | (recalled.segment != ""), row, layout.rows) > 0
    whole = tf.where(recalled.row == "", raw, recalled.row)
    by_segment = changed & (recalled.row == "")
    translations = tf.where(by_segment[:, None], flat.join(outputs, row, layout.rows), whole[:, None])

    total, length = layout.row_sums(found.total), layout.row_sums(found.length)
    asked = tf.where(layout.in_rows(wanted), n_best, 1)
    given = (total > IMPOSSIBLE / 2) & (tf.range(tf.shape(total)[1]) < asked[:, None])
    translations = tf.where(given, translations, "")
    scores = tf.where(given, tf.math.divide_no_nan(total, length), 0.0)
    return {
        "translation": translations[:, 0],
        "score": scores[:, 0],
        "translations": translations,
        "scores": scores,
    }


def _is_rewritten(translated: Translated) -> tf.Tensor:
    """[segments]."""
    layout = translated.layout
    sentences = translated.wanted | layout.in_sentences(translated.copied.is_changed)
    return flat.count(sentences, layout.segment, tf.size(layout.segments.row)) > 0


def _rewrapped(translations: tf.Tensor, sources: tf.Tensor) -> tf.Tensor:
    """Puts the line breaks of `sources` [texts] at the nearest spaces of `translations` [texts]."""
    lines, is_break = text.around(sources, r"\r?\n[ \t]*")
    sizes, texts = tf.strings.length(lines.parts), tf.size(sources)
    earlier = tf.gather(tf.cumsum(tf.strings.length(sources), exclusive=True), lines.owner)
    share = (tf.cumsum(sizes, exclusive=True) - earlier) / tf.maximum(
        tf.gather(tf.strings.length(sources), lines.owner), 1
    )
    words = flat.split(translations, " ")
    counts = flat.count(tf.ones_like(words.owner), words.owner, texts)
    count = tf.gather(counts, lines.owner)
    after = tf.clip_by_value(
        tf.cast(tf.round(share * tf.cast(count, share.dtype)), tf.int32) - 1, 0, tf.maximum(count - 2, 0)
    )
    word = tf.gather(tf.cumsum(counts, exclusive=True), lines.owner) + after
    breaks = flat.join(tf.where(is_break, lines.parts, ""), word, tf.size(words.parts))
    is_last = words.place == tf.gather(counts, words.owner) - 1
    return flat.join(words.parts + tf.where((breaks == "") & ~is_last, " ", breaks), words.owner, texts)
