"""Turns words into the pieces that the network reads, and deals them into batches."""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Words
from reorder_tf.text import spans
from reorder_tf.text.codec import Codec
from reorder_tf.text.known_words import CAPITALISED
from reorder_tf.text.subwords import END, PAD, PLACEHOLDER

_MOST_PIECES = 24  # Of one word. This bounds a sentence, and so the search's memory.


class Pieces(NamedTuple):
    ids: tf.Tensor  # [pieces]
    word: tf.Tensor  # [pieces]
    splits: tf.Tensor  # [sentences + 1] where each sentence's pieces begin


class SubwordTokenizer(tf.Module):
    def __init__(self, codec: Codec) -> None:
        super().__init__()
        self._codec = codec
        self._subwords = tensorflow_text.SentencepieceTokenizer(codec.source_subwords.model)

    def __call__(self, words: Words, copied: Copied, word_splits: tf.Tensor) -> Pieces:
        spelled = " " + words.normalized
        if self._codec.marks_capitals:
            is_capital = tf.where(copied.is_shouted, flat.starts(words.segment), True)
            spelled = tf.where(
                is_capital & matches(words.bare, CAPITALISED), spans.CAPITAL + spelled, spelled
            )
        placeholders = " " + PLACEHOLDER
        if self._codec.source_subwords.has_tags:
            is_tag = ((words.mark == spans.OPEN) | (words.mark == spans.CLOSE)) & ~copied.is_term
            placeholders = tf.where(is_tag & ~_has_fixed_tags(words, is_tag), words.mark, placeholders)
        spelled = tf.where(copied.is_copied, placeholders, tf.where(copied.is_silent, "", spelled))
        pieces = self._subwords.tokenize(spelled).with_row_splits_dtype(tf.int32)
        word = pieces.value_rowids()
        kept = flat.places_of(tf.range(tf.size(word)) - tf.gather(pieces.row_splits, word) < _MOST_PIECES)
        word = tf.gather(word, kept)
        return Pieces(tf.gather(pieces.values, kept), word, tf.searchsorted(word, word_splits))


def _has_fixed_tags(words: Words, is_tag: tf.Tensor) -> tf.Tensor:
    """Whether a word's segment is like `<a href="%s">%s</a>`, where moving a tag would swap arguments."""
    is_positional = words.is_span & matches(words.bare, spans.POSITIONAL)
    segments = tf.reduce_max(tf.pad(words.segment, [[0, 1]])) + 1
    in_tags, in_all = (
        flat.count(own, words.segment, segments) for own in (is_positional & is_tag, is_positional)
    )
    return tf.gather((in_tags > 0) & (in_all > 1), words.segment)


def batch_of(pieces: Pieces, sentences: tf.Tensor, no_word: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The ids, closed by END, and each piece's word or else `no_word`. Both are [sentences, source]."""
    start, stop = (tf.gather(pieces.splits, sentences + edge)[:, None] for edge in (0, 1))
    places = start + tf.range(tf.reduce_max(stop - start) + 1)
    inside, safe = places < stop, tf.minimum(places, tf.size(pieces.ids) - 1)
    ids = tf.where(inside, tf.gather(pieces.ids, safe), tf.where(places == stop, END, PAD))
    return ids, tf.where(inside, tf.gather(pieces.word, safe), no_word)
