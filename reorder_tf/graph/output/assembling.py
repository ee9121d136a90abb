"""Puts each row together from the network's sentences, the memory's, and what stays as it is."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.control_flow import changed_where
from reorder_tf.graph.memory.lookup import Recalled
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Layout
from reorder_tf.graph.source.terms import Terms
from reorder_tf.graph.target.sentences import Translations
from reorder_tf.graph.target.writing import Surroundings
from reorder_tf.text import spans


class Translated(NamedTuple):
    """What has become of a request's sentences, before its answers are put together."""

    layout: Layout
    copied: Copied
    terms: Terms
    recalled: Recalled
    wanted: tf.Tensor  # [sentences] whether the network has translated it
    found: Translations  # One for each sentence.


def segment_texts(translated: Translated, words: Surroundings, space: str) -> tf.Tensor:
    """[segments]: what each becomes in the output."""
    layout, copied, _, recalled, wanted, found = translated
    segments = layout.segments
    # A sentence that the network does not translate keeps its words, with terms and numbers rewritten.
    kept = tf.where(flat.starts(layout.words.segment), words.opening_text, words.text)
    kept = tf.where(copied.is_silent, "", tf.where(words.is_spaced, " ", "") + kept)
    plain = text.bare(flat.join(kept, layout.sentence_of_word, tf.size(wanted)))
    sentences = tf.where(wanted & found.is_sound, found.text, plain)
    joined = flat.join(sentences, layout.segment, tf.size(segments.row), space)
    wrapped = changed_where(text.matches(segments.masked, "(?s).*\n.*"), _rewrapped, joined, segments.masked)
    written = tf.strings.regex_replace(wrapped, spans.INNER_SPACE, " ")
    otherwise = tf.where(recalled.segment == "", segments.written, recalled.segment)
    return tf.where(_is_rewritten(translated) & (recalled.segment == ""), written, otherwise)


def row_texts(translated: Translated, outputs: tf.Tensor, raw: tf.Tensor) -> tf.Tensor:
    """[rows]: the memory's translation, or the row's `outputs` [segments], or else the `raw` row."""
    layout, recalled = translated.layout, translated.recalled
    row = layout.segments.row
    changed = flat.count(_is_rewritten(translated) | (recalled.segment != ""), row, layout.rows) > 0
    by_segment = tf.where(changed, flat.join(outputs, row, layout.rows), raw)
    return tf.where(recalled.row == "", by_segment, recalled.row)


def _is_rewritten(translated: Translated) -> tf.Tensor:
    """[segments]: whether the network has translated it, or a term or an amount has changed in it."""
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
