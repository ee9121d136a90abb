"""Looks words up in a dictionary, and gives the network the translations that it has not learnt well."""

from collections.abc import Iterable
from typing import NamedTuple

import re2
import tensorflow as tf

from reorder_tf.data.headwords import Headword, Standing
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.sealing import Vault
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.hinting import Hints, Stemmer
from reorder_tf.graph.source.phrases import Matches, matches_of, phrases_of
from reorder_tf.graph.source.reading import Layout, Words
from reorder_tf.limits import MAX_TERM_WORDS
from reorder_tf.text.codec import Codec
from reorder_tf.text.inflection import SHORTEST_STEM
from reorder_tf.text.known_words import CAPITALISED

_NAME = "\n"  # Begins the key of a headword that has a capital. No token holds one.
_MANY_LETTERS = 4


class Lookup(NamedTuple):
    """Each is [words]."""

    hints: Hints
    needs_network: tf.Tensor  # It has a translation, which the network must put in its place.
    is_answer: tf.Tensor  # Its row is one headword, and the dictionary answers it.
    other_senses: tf.Tensor  # Where such a headword begins.

    @classmethod
    def none(cls, words: Words) -> "Lookup":
        never, nothing = tf.zeros_like(words.is_span), tf.zeros_like(words.bare)
        return cls(Hints.soft(nothing), never, never, nothing)


class _Entry(NamedTuple):
    """Each is [words], and has what the word's headword has."""

    sense: tf.Tensor
    stem: tf.Tensor  # Empty if the network cannot take the sense as a hint.
    standing: tf.Tensor
    other_senses: tf.Tensor


class GraphDictionary(tf.Module):
    """Without a `stemmer` there are no hints, and it serves only for new words and single ones."""

    def __init__(self, headwords: Iterable[Headword], codec: Codec, stemmer: Stemmer | None) -> None:
        super().__init__()
        entries = {}
        for phrase, is_name, (sense, *others), standing in sorted(headwords, key=lambda own: not own.is_name):
            is_garbled = standing == Standing.NEW and _is_spelt_out(sense, codec)
            stem = stemmer(sense) if stemmer and not is_garbled else ""
            fields = sense, stem, str(standing.value), ", ".join(others)
            # `Turkey` also serves for `turkey`, unless that has an entry too.
            for key in (phrase, _NAME * is_name + phrase):
                entries[key.encode()] = flat.APART.join(map(str.encode, fields))
        self._entries = Vault(entries)
        self._changes = codec.inflections.source_changes if codec.inflections else ()
        self._capitals_are_names = bool(codec.known and codec.known.capitals_are_names)

    def __call__(
        self, layout: Layout, copied: Copied, negates: tf.Tensor, may_answer: tf.Tensor
    ) -> tuple[Copied, Lookup]:
        """The last two are [words]. A translation that cannot be a hint is copied, as a term is."""
        keys = self._keys(layout, copied)
        is_inflected = ~self._entries.holds(keys[:, 0]) & copied.is_unknown
        plainest = tf.where(is_inflected, self._uninflected(keys[:, 0]), keys[:, 0])
        keys = tf.concat([plainest[:, None], keys[:, 1:]], 1)
        found = matches_of(self._entries.holds(keys))
        sense, stem, standing, others = self._entries_of(tf.gather_nd(keys, found.at), found.owner)
        is_last = ~flat.shifted(found.goes_on, -1, False)
        is_inflected &= found.begins & is_last

        is_answer = _fills_row(layout, found) & may_answer & ~is_inflected
        is_copied = is_answer | ((standing == Standing.NEW) & (stem == ""))
        is_required = standing >= Standing.CONFIRMED
        # The check would not miss a negation that had a hint.
        is_offered = ((standing == Standing.DISPUTED) | is_inflected) & ~negates
        is_hinted = (is_required | is_offered) & (stem != "") & ~is_copied
        is_given = is_copied | is_hinted
        hints = Hints(
            is_hinted,
            tf.where(is_hinted & is_last, sense, ""),
            tf.where(is_hinted & is_last & is_required, stem, ""),
        )
        copied = copied._replace(
            is_copied=tf.where(is_given, is_copied & found.begins, copied.is_copied),
            is_silent=copied.is_silent | (is_copied & found.goes_on),
            is_term=copied.is_term | (is_copied & found.begins),
            is_unknown=copied.is_unknown & ~is_given,
            is_changed=copied.is_changed | is_copied,
            text=tf.where(is_copied & found.begins, sense, copied.text),
        )
        others = tf.where(is_answer & found.begins, others, "")
        return copied, Lookup(hints, is_given & ~is_answer, is_answer, others)

    def _keys(self, layout: Layout, copied: Copied) -> tf.Tensor:
        """[words, extent]. No key holds a span, a number, a glossary's term or what the corpus copies."""
        words = layout.words
        is_taken = (copied.is_copied & ~copied.is_unknown) | copied.is_silent
        tokens = tf.where(is_taken, flat.APART, words.normalized)
        is_name = matches(words.bare, CAPITALISED) & ~flat.starts(words.segment) & ~copied.is_shouted
        first = tf.where(is_name & self._capitals_are_names, _NAME, "") + tokens
        later = tf.where(words.written == words.bare, "", " ") + tokens
        return phrases_of(first, later, layout.sentence_of_word, MAX_TERM_WORDS)

    def _uninflected(self, tokens: tf.Tensor) -> tf.Tensor:
        """[words]: the headword that the commonest change of ending leads back to, or else the token."""
        stem = f"(?s)^(.{{{SHORTEST_STEM},}})"
        forms = [
            tf.strings.regex_replace(tokens, f"{stem}{re2.escape(new)}$", r"\1" + old.replace("\\", r"\\"))
            for old, new in self._changes
        ]
        forms = tf.stack([tokens, *forms], 1)
        return tf.gather(forms, tf.argmax(tf.cast(self._entries.holds(forms), tf.int32), 1), batch_dims=1)

    def _entries_of(self, keys: tf.Tensor, owner: tf.Tensor) -> _Entry:
        fields = tf.reshape(flat.split(self._entries(keys), flat.APART).parts, (-1, len(_Entry._fields)))
        entry = _Entry(*tf.unstack(tf.gather(tf.concat([[["", "", "0", ""]], fields], 0), owner), axis=1))
        return entry._replace(standing=tf.strings.to_number(entry.standing, tf.int32))


def _is_spelt_out(sense: str, codec: Codec) -> bool:
    """A network often loses its place in a word that takes a piece for each of many letters."""
    return _MANY_LETTERS <= len(sense.replace(" ", "")) <= len(codec.target_subwords.encode(" " + sense))


def _fills_row(layout: Layout, found: Matches) -> tf.Tensor:
    """[words]: whether it is in a match that has nothing beside it in its row but punctuation."""
    row, is_matched = tf.gather(layout.row, layout.sentence_of_word), found.owner > 0
    is_other = ~is_matched & (layout.words.is_span | ~matches(layout.words.bare, r"\pP+"))
    return is_matched & tf.gather(flat.count(found.begins | is_other, row, layout.rows) == 1, row)
