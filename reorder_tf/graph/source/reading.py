"""Cuts rows into segments, which are sentences or the gaps between them, and sentences into words."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.control_flow import when
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.ops.text import Cutter, GraphSplitter, matches
from reorder_tf.limits import MAX_SENTENCE_WORDS
from reorder_tf.text import spans
from reorder_tf.text.sentences import GAP


class Segments(NamedTuple):
    """Each is [segments]."""

    masked: tf.Tensor
    written: tf.Tensor  # As it stands in the source, but with the target's space between sentences.
    row: tf.Tensor


class Words(NamedTuple):
    """Each is [words]."""

    written: tf.Tensor  # With the space before it.
    bare: tf.Tensor
    normalized: tf.Tensor
    is_span: tf.Tensor
    segment: tf.Tensor
    mark: tf.Tensor  # Which kind of span it is, or nothing.


class Layout(NamedTuple):
    """A sentence here is a segment with words, or one chunk of a long one."""

    segments: Segments
    words: Words
    word_splits: tf.Tensor  # [sentences + 1] where each sentence's words begin
    sentence_of_word: tf.Tensor  # [words]
    segment: tf.Tensor  # [sentences]
    row: tf.Tensor  # [sentences]
    rows: tf.Tensor

    def in_sentences(self, of_words: tf.Tensor) -> tf.Tensor:
        return flat.count(of_words, self.sentence_of_word, tf.size(self.row)) > 0

    def in_rows(self, of_sentences: tf.Tensor) -> tf.Tensor:
        return flat.count(of_sentences, self.row, self.rows) > 0

    def row_sums(self, of_sentences: tf.Tensor) -> tf.Tensor:
        return tf.math.unsorted_segment_sum(of_sentences, self.row, self.rows)


def read(
    rows: tf.Tensor,
    splitter: GraphSplitter,
    space: str,
    edges: Cutter | None = None,
    longest: tf.Tensor | int = MAX_SENTENCE_WORDS,
) -> Layout:
    """`space` is what the target puts between sentences, and no word crosses one of the `edges`.

    A sentence of more than `longest` words is cut into chunks.
    """
    masked, found = splitter.parsed(rows)
    cut = flat.split(text.rewrite(masked, splitter.rules.cuts), spans.CUT)
    real = flat.places_of(cut.parts != "")
    masked = tf.strings.regex_replace(tf.gather(cut.parts, real), spans.JOIN, space)
    segments = Segments(masked, text.filled(masked, found), tf.gather(cut.owner, real))
    words = words_of(masked, found, splitter, edges)
    in_sentences = flat.places_of(~tf.gather(matches(masked, GAP), words.segment))
    words = Words(*(tf.gather(part, in_sentences) for part in words))
    splits = _chunks(words, longest)
    segment = tf.gather(words.segment, splits[:-1])
    row = tf.gather(segments.row, segment)
    return Layout(segments, words, splits, flat.owners(splits), segment, row, tf.size(rows))


def _chunks(words: Words, longest: tf.Tensor | int) -> tf.Tensor:
    """Where each sentence or chunk begins. Words would stray from a pair of tags, so it is cut last."""
    begins = flat.starts(words.segment)
    whole = tf.concat([flat.places_of(begins), tf.shape(begins)], 0)

    def cut() -> tf.Tensor:
        opened, closed = (tf.cast(words.mark == mark, tf.int32) for mark in (spans.OPEN, spans.CLOSE))
        depth = tf.cumsum(opened - closed, exclusive=True)
        is_outside = tf.concat(
            [depth == tf.gather(tf.gather(depth, whole[:-1]), flat.owners(whole)), [True]], 0
        )
        splits = text.chunks(words.normalized, whole, longest)
        return text.chunks(
            words.normalized, tf.boolean_mask(splits, tf.gather(is_outside, splits)), MAX_SENTENCE_WORDS
        )

    return when(whole[1:] - whole[:-1] > longest, cut, whole)


def words_of(
    masked: tf.Tensor, found: tf.Tensor, splitter: GraphSplitter, edges: Cutter | None = None
) -> Words:
    words, segment = splitter.words(masked, edges)
    written, mark = text.filled(words, found), text.first_mark(words)
    bare = tf.where(matches(words, " .*"), text.bare(written), written)  # A span's own space stays.
    return Words(written, bare, splitter.normalized(written), mark != "", segment, mark)
