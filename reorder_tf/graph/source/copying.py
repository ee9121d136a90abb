"""Decides which words bypass the network as placeholders, and how the target writes each."""

from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.control_flow import take, when
from reorder_tf.graph.ops import flat, numbers, text
from reorder_tf.graph.ops.hashing import HashedRows
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.reading import Words
from reorder_tf.text import known_words
from reorder_tf.text.codec import Codec
from reorder_tf.text.numbers import NUMBER

_VERSION_WORD = "v|ver|vers[iãa].{0,3}|wersj.{1,2}|верси.{1,2}"


class Copied(NamedTuple):
    """What becomes of each source word. Each is [words]."""

    is_copied: tf.Tensor
    is_silent: tf.Tensor  # A later word of a term, which the network does not see.
    is_term: tf.Tensor  # Its `text` is the translation of a term.
    may_be_term: tf.Tensor  # See `Acronyms.is_doubtful`.
    is_unknown: tf.Tensor  # Whether copied or not.
    is_changed: tf.Tensor  # Its `text` differs from the source by more than its digits.
    is_shouted: tf.Tensor  # Its sentence is all in capitals.
    rarity: tf.Tensor  # From 1 for an unknown word towards 0.
    text: tf.Tensor  # What the target writes if the word is copied.


class Acronyms(NamedTuple):
    """The words that a glossary lists in capitals. Each is [words]."""

    is_term: tf.Tensor
    is_doubtful: tf.Tensor  # It was taken for a plain word, since its whole sentence is in capitals.

    @classmethod
    def none(cls, words: Words) -> "Acronyms":
        no = tf.zeros_like(words.is_span)
        return cls(no, no)


class Copier:
    """Copies protected spans, numbers, names, and the words that the corpus leaves as they are."""

    def __init__(self, codec: Codec) -> None:
        self._codec, self._known = codec, codec.known
        if codec.known:
            self._listed = HashedRows.of([*codec.known.kept, *codec.known.translated, *codec.known.stems])
            uses = np.array(list(codec.known.translated.values()), np.float32)
            self._rarity = np.pad((1 + uses) ** -0.5, (1 + len(codec.known.kept), len(codec.known.stems)))

    def __call__(self, words: Words, acronyms: Acronyms | None, segments: tf.Tensor) -> Copied:
        """`segments` is their number. The result has no terms yet."""
        source = self._codec.source.rules
        none = tf.zeros_like(words.is_span)
        acronyms = acronyms or Acronyms.none(words)
        by_rule = words.is_span | matches(words.bare, source.copied)
        # Where all is written in capitals, they mark no name, and ask for none in the translation.
        all_capitals = bool(self._known and self._known.all_capitals)
        shouted = ~none if all_capitals else _shouted(words, by_rule | acronyms.is_term, segments)
        letters = text.rewrite(words.bare, source.unsigned)
        capitalised = matches(letters, known_words.CAPITALISED) & ~shouted & ~_opens_sentence(words)
        by_name, unknown, rarity = none, none, tf.zeros_like(none, tf.float32)
        if self._known:
            row = self._listed.lookup(words.normalized)
            by_name, unknown = self._names(words, letters, row, capitalised, shouted)
            rarity = tf.where(unknown, 1.0, tf.gather(self._rarity, row))

        is_number = matches(words.bare, NUMBER) & ~words.is_span
        written, amounts = when(
            is_number, lambda: self._numerals(words, is_number, capitalised | by_name), (words.bare, none)
        )
        return Copied(
            is_copied=by_rule | by_name,
            is_silent=none,
            is_term=none,
            may_be_term=acronyms.is_doubtful,
            is_unknown=unknown & ~by_rule,
            is_changed=amounts,
            is_shouted=none if all_capitals else shouted,
            rarity=tf.where(by_rule, 0.0, rarity),
            text=written,
        )

    def _numerals(
        self, words: Words, is_number: tf.Tensor, is_name: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The words with their numbers in the target's form, and which of those are amounts."""
        source, target = self._codec.source.rules, self._codec.target.rules
        after_name = flat.shifted(is_name | matches(words.normalized, _VERSION_WORD), 1, False)
        is_version = after_name & ~flat.starts(words.segment) & matches(words.bare, r"[0-9]+\.[0-9]{1,2}")
        amounts = is_number & ~is_version & numbers.is_amount(words.bare, source)
        places = flat.places_of(is_number)
        rewritten = numbers.in_target_form(*take((words.bare, amounts), places), source, target)
        return tf.tensor_scatter_nd_update(words.bare, places[:, None], rewritten), amounts

    def _names(
        self, words: Words, letters: tf.Tensor, row: tf.Tensor, capitalised: tf.Tensor, shouted: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The words to leave as they are, and the unknown ones. An export forgets a word seen once."""
        assert self._known
        kept_rows = len(self._known.kept)
        unknown = (row == 0) & matches(letters, known_words.SPELLED)
        odd = tf.where(shouted, matches(letters, known_words.WITH_DIGIT), matches(letters, known_words.CODE))
        if self._known.capitals_are_names:
            odd |= capitalised
        if self._known.copies_unrelated:
            views = tf.stack([text.rewrite(words.normalized, (view,)) for view in known_words.RELATIVES], 1)
            odd |= tf.reduce_all(self._listed.lookup(views) <= kept_rows, 1)
        return (unknown & odd) | ((row > 0) & (row <= kept_rows)), unknown


def _shouted(words: Words, by_rule: tf.Tensor, segments: tf.Tensor) -> tf.Tensor:
    """[words]: whether its sentence is in capitals, apart from what is copied `by_rule`."""
    capitals = flat.count(~by_rule & matches(words.bare, r".*\p{Lu}.*\p{Lu}.*"), words.segment, segments)
    others = flat.count(~by_rule & matches(words.bare, r".*[\p{Ll}\p{Lo}].*"), words.segment, segments)
    return tf.gather((capitals > 0) & (others == 0), words.segment)


def _opens_sentence(words: Words) -> tf.Tensor:
    """A capital is no sign of a name at the start, nor after a colon or an opening quote at the start."""
    first = flat.starts(words.segment)
    after_sign = flat.shifted(first & matches(words.bare, r"\pP|<.*"), 1, False)
    return first | after_sign | flat.shifted(words.bare == ":", 1, False)
