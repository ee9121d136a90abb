"""Looks words up in a dictionary, and gives the network the translations that it has not learnt well."""

from collections.abc import Iterable

import re2
import tensorflow as tf

from reorder_tf.data.headwords import Frequency, Headword
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.hashing import EncryptedTable
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Layout
from reorder_tf.graph.source.terms import Matches, Scope, Stemmer, Terms, matches_of, phrases_of
from reorder_tf.limits import MAX_TERM_WORDS
from reorder_tf.text.codec import Codec
from reorder_tf.text.inflection import SHORTEST_STEM
from reorder_tf.text.known_words import CAPITALISED

_NAME = "\n"  # Begins the key of a headword that has a capital. No token holds one.
_MANY_LETTERS = 4


class Dictionary:
    """A source of terms. Without a `stemmer` it gives no hints, only copies: of new words and whole rows."""

    def __init__(self, headwords: Iterable[Headword], codec: Codec, stemmer: Stemmer | None) -> None:
        entries = {}
        names_first = sorted(headwords, key=lambda headword: not headword.is_name)
        for phrase, is_name, (sense, *others), frequency in names_first:
            is_garbled = frequency == Frequency.NEW and _is_spelt_out(sense, codec)
            stem = stemmer(sense) if stemmer and not is_garbled else ""
            fields = sense, stem, str(frequency.value), ", ".join(others)
            # `Turkey` also serves for `turkey`, unless that has an entry too.
            for key in (phrase, _NAME * is_name + phrase):
                entries[key.encode()] = flat.APART.join(map(str.encode, fields))
        self._entries = EncryptedTable.of(entries.items())
        self._changes = codec.inflections.source_changes if codec.inflections else ()
        self._capitals_are_names = bool(codec.known and codec.known.capitals_are_names)

    def __call__(self, layout: Layout, copied: Copied, scope: Scope) -> Terms:
        """A rare word's best sense is a hint. So is a new word's, or else a copy if it cannot be a hint."""
        keys = self._keys(layout, copied)
        is_inflected = ~self._entries.holds(keys[:, 0]) & copied.is_unknown
        plainest = tf.where(is_inflected, self._uninflected(keys[:, 0]), keys[:, 0])
        keys = tf.concat([plainest[:, None], keys[:, 1:]], 1)
        found = matches_of(self._entries.holds(keys))
        stored = self._entries.lookup(tf.gather_nd(keys, found.at))
        sense, stem, frequency, other_senses = found.fields(stored, ["", "", "0", ""])
        frequency = tf.strings.to_number(frequency, tf.int32)
        is_inflected &= found.begins & (flat.shifted(found.owner, -1, 0) != found.owner)

        is_answer = _fills_row(layout, found) & scope.may_answer & ~is_inflected
        is_copy = is_answer | ((frequency == Frequency.NEW) & (stem == ""))
        is_required = frequency >= Frequency.CONFIRMED
        # The check skips hinted words, so it would not notice if an optional negation were dropped.
        is_optional = ((frequency == Frequency.DISPUTED) | is_inflected) & ~scope.is_negator
        is_hint = (is_required | is_optional) & (stem != "") & ~is_copy
        covers = is_copy | is_hint
        return Terms.none(layout.words)._replace(
            covers=covers,
            begins=covers & found.begins,
            translation=sense,
            is_copy=is_copy,
            is_hint=is_hint,
            stem=tf.where(is_required, stem, ""),
            needs_network=covers & ~is_answer,
            is_answer=is_answer,
            other_senses=tf.where(is_answer, other_senses, ""),
        )

    def _keys(self, layout: Layout, copied: Copied) -> tf.Tensor:
        """[words, longest]. No key holds a span, a number, a glossary's term or what the corpus copies."""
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


def _is_spelt_out(sense: str, codec: Codec) -> bool:
    """A network often loses its place in a word that takes a piece for each of many letters."""
    return _MANY_LETTERS <= len(sense.replace(" ", "")) <= len(codec.target_subwords.encode(" " + sense))


def _fills_row(layout: Layout, found: Matches) -> tf.Tensor:
    """[words]: whether it is in a match that has nothing beside it in its row but punctuation."""
    row, is_matched = tf.gather(layout.row, layout.sentence_of_word), found.owner > 0
    is_other = ~is_matched & (layout.words.is_span | ~matches(layout.words.bare, r"\pP+"))
    return is_matched & tf.gather(flat.count(found.begins | is_other, row, layout.rows) == 1, row)
