"""Turns words into the pieces that the network reads, and deals them into batches."""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

from reorder_tf.decoding.control_flow import when
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Words
from reorder_tf.graph.source.terms import MOST_PIECES, Hints
from reorder_tf.text import spans
from reorder_tf.text.codec import Codec
from reorder_tf.text.known_words import CAPITALISED
from reorder_tf.text.subwords import END, HINTED, OPTIONAL, PAD, PLACEHOLDER, REQUIRED, for_normalized


class Pieces(NamedTuple):
    ids: tf.Tensor  # [pieces]
    word: tf.Tensor  # [pieces]
    splits: tf.Tensor  # [sentences + 1] where each sentence's pieces begin


class SubwordTokenizer(tf.Module):
    def __init__(self, codec: Codec, takes_hints: bool = False) -> None:
        super().__init__()
        self._codec = codec
        self._subwords = tensorflow_text.SentencepieceTokenizer(codec.source_subwords.model)
        if takes_hints:
            # Once loaded, two tokenisers of one name would share the first one's vocabulary.
            self._of_hints = tensorflow_text.SentencepieceTokenizer(
                for_normalized(codec.target_subwords.model), name="hints"
            )

    def __call__(
        self, words: Words, copied: Copied, word_splits: tf.Tensor, hints: Hints | None = None
    ) -> Pieces:
        spelled = " " + words.normalized
        if self._codec.translator:
            follows_span = flat.shifted(words.is_span, 1, False) & matches(words.written, r"\pL.*")
            spelled = tf.where(copied.is_shouted, spelled, tf.where(follows_span, " ", "") + words.written)
        if self._codec.marks_capitals:
            is_capital = tf.where(copied.is_shouted, flat.starts(words.segment), True)
            spelled = tf.where(
                is_capital & matches(words.bare, CAPITALISED), spans.CAPITAL + spelled, spelled
            )
        placeholders = " " + PLACEHOLDER
        if self._codec.source_subwords.has_tags:
            is_tag = ((words.mark == spans.OPEN) | (words.mark == spans.CLOSE)) & ~copied.is_term
            is_free = when(is_tag, lambda: is_tag & ~_has_fixed_tags(words, is_tag), is_tag)
            placeholders = tf.where(is_free, words.mark, placeholders)
        unhinted = tf.where(copied.is_copied, placeholders, tf.where(copied.is_silent, "", spelled))
        ids, word = _cut(self._subwords, tf.where(hints.covers, spelled, unhinted) if hints else unhinted)
        if hints:
            ids, word = self._with_hints(ids, word, hints)
        return Pieces(ids, word, flat.rank_in(word, word_splits - 1))

    def _with_hints(self, ids: tf.Tensor, word: tf.Tensor, hints: Hints) -> tuple[tf.Tensor, tf.Tensor]:
        """As data/records.py lays them out in training."""
        given, owner = _cut(self._of_hints, tf.where(hints.text == "", "", " " + hints.text))
        ids += tf.where(tf.gather(hints.covers, word), HINTED, 0)
        given += tf.where(tf.gather(hints.stem, owner) == "", OPTIONAL, REQUIRED)
        ids, word = tf.concat([ids, given], 0), tf.concat([word, owner], 0)
        order = tf.argsort(word, stable=True)
        return tf.gather(ids, order), tf.gather(word, order)


def _cut(subwords: tensorflow_text.SentencepieceTokenizer, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The pieces of all `texts`, and the text that each is from."""
    pieces = subwords.tokenize(texts).with_row_splits_dtype(tf.int32)
    owner = flat.owners(pieces.row_splits)
    kept = flat.places_of(tf.range(tf.size(owner)) - tf.gather(pieces.row_splits, owner) < MOST_PIECES)
    return tf.gather(pieces.values, kept), tf.gather(owner, kept)


def _has_fixed_tags(words: Words, is_tag: tf.Tensor) -> tf.Tensor:
    """Whether a word's segment is like `<a href="%s">%s</a>`, where moving a tag would swap arguments."""
    is_positional = words.is_span & matches(words.bare, spans.POSITIONAL)
    segments = tf.reduce_max(tf.pad(words.segment, [[0, 1]])) + 1
    in_tags, in_all = (
        flat.count(flags, words.segment, segments) for flags in (is_positional & is_tag, is_positional)
    )
    return tf.gather((in_tags > 0) & (in_all > 1), words.segment)


def batch_of(pieces: Pieces, sentences: tf.Tensor, no_word: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The ids, closed by END, and each piece's word or else `no_word`. Both are [sentences, source]."""
    start, stop = (tf.gather(pieces.splits, sentences + edge)[:, None] for edge in (0, 1))
    places = start + tf.range(tf.reduce_max(stop - start) + 1)
    inside, safe = places < stop, tf.minimum(places, tf.size(pieces.ids) - 1)
    ids = tf.where(inside, tf.gather(pieces.ids, safe), tf.where(places == stop, END, PAD))
    return ids, tf.where(inside, tf.gather(pieces.word, safe), no_word)
