"""Terms: source words whose translation is given. They come from a glossary, a dictionary or an encoder.

A term's translation reaches the output in one of two ways. As a *hint*, the network reads it beside the
source words, and may inflect it. As a *copy*, it bypasses the network behind a placeholder.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex
import tensorflow as tf

from reorder_tf.decoding.control_flow import loop
from reorder_tf.graph.ops import flat
from reorder_tf.graph.source.copying import Copied
from reorder_tf.graph.source.reading import Layout, Words
from reorder_tf.text.codec import Codec
from reorder_tf.text.inflection import folded
from reorder_tf.text.subwords import Subwords, for_normalized

MOST_PIECES = 24  # In one word, or one hint. This bounds a sentence, and so the search's memory.
_MOST_ROUNDS = 50  # Each round settles one link in a chain of phrases that overlap.
# Whatever has signs, digits or inner capitals must be written just so, and takes no ending.
_WORD = r"\p{L}[\p{Ll}\p{Lo}\p{Lm}\p{M}\p{Cherokee}\u200c]*"
_INFLECTABLE = regex.compile(rf"{_WORD}(?:[ '’-]{_WORD})*")


class Hints(NamedTuple):
    """Each is [words]. The network reads a hinted word, even one that it would otherwise copy."""

    covers: tf.Tensor
    text: tf.Tensor  # The hint, at the last word that it covers.
    stem: tf.Tensor  # What must be written of it, `folded`. With none, the network may pass the hint over.

    @classmethod
    def soft(cls, text: tf.Tensor) -> "Hints":
        """An optional hint for each word whose `text` is not empty."""
        return cls(text != "", text, tf.zeros_like(text))


class Terms(NamedTuple):
    """The terms among a request's words. Each is [words], and says the same at all words of a term.

    A term that is both a hint and a copy is copied where the network does not translate its sentence.
    """

    covers: tf.Tensor  # The word is part of a term.
    begins: tf.Tensor  # Only this differs within a term: the word is its first.
    translation: tf.Tensor
    is_copy: tf.Tensor
    is_hint: tf.Tensor
    stem: tf.Tensor  # What the network must write of a hint. With none, the hint is optional.
    needs_network: tf.Tensor  # Its sentence goes to the network, even if it has no other words.
    is_guess: tf.Tensor  # The word still counts as unknown.
    is_answer: tf.Tensor  # The term is its whole row, and its translation is a draft of that row.
    other_senses: tf.Tensor  # The translations of such a row that were not chosen.

    @classmethod
    def none(cls, words: Words) -> "Terms":
        no, empty = tf.zeros_like(words.is_span), tf.zeros_like(words.bare)
        return cls(no, no, empty, no, no, empty, no, no, no, empty)

    def hints(self) -> Hints:
        is_last = self.is_hint & ~flat.shifted(self.covers & ~self.begins, -1, False)
        return Hints(self.is_hint, tf.where(is_last, self.translation, ""), tf.where(is_last, self.stem, ""))


class Scope(NamedTuple):
    """What a source of terms must know beside the words. Each is [words]."""

    is_negator: tf.Tensor
    is_new: tf.Tensor  # The memory has no translation of its sentence.
    may_answer: tf.Tensor  # Its row may be answered without the network.


# A source offers terms only for words that are still open in the `Copied` that it is given.
TermSource = Callable[[Layout, Copied, Scope], Terms]


def ranked_terms(
    glossary: Terms, others: Sequence[TermSource], layout: Layout, copied: Copied, scope: Scope
) -> tuple[Terms, Copied]:
    """Takes the glossary's terms, and asks each of the `others` in turn for the words that are left.

    Returns all their terms, and `copied` with those terms in it.
    """
    terms = glossary
    copied = _with_terms(copied, terms)._replace(rarity=tf.where(terms.covers, 0.0, copied.rarity))
    for source in others:
        found = source(layout, copied, scope)
        copied = _with_terms(copied, found)
        terms = Terms(*(tf.where(found.covers, *both) for both in zip(found, terms, strict=True)))
    return terms, copied


def _with_terms(copied: Copied, terms: Terms) -> Copied:
    """The first word of a copy stands for the whole term, and its other words fall silent."""
    stands_for_term = terms.is_copy & terms.begins
    return copied._replace(
        is_copied=tf.where(terms.covers, stands_for_term, copied.is_copied),
        is_silent=copied.is_silent | (terms.is_copy & ~terms.begins),
        is_term=copied.is_term | stands_for_term,
        is_unknown=copied.is_unknown & (~terms.covers | terms.is_guess),
        is_changed=copied.is_changed | terms.is_copy,
        text=tf.where(stands_for_term, terms.translation, copied.text),
    )


class Stemmer:
    """Tells which translations can be hints. Its codec must have `inflections`."""

    def __init__(self, codec: Codec) -> None:
        assert codec.inflections
        self.forms, self._stem = codec.inflections.forms, codec.inflections.stem
        self._subwords = Subwords(for_normalized(codec.target_subwords.model))

    def __call__(self, term: str) -> str:
        """The stem of a target term, or "" if the network cannot inflect or spell it."""
        pieces = self._subwords.encode(" " + term)
        is_spelled = "".join(self._subwords.surfaces[piece] for piece in pieces) == " " + term
        fits = is_spelled and len(pieces) <= MOST_PIECES and _INFLECTABLE.fullmatch(term)
        return folded(self._stem(term)) if fits else ""


class Matches(NamedTuple):
    """The phrases that were chosen in a list of words."""

    at: tf.Tensor  # [matches, 2] its first word, and how many words follow that
    begins: tf.Tensor  # [words]
    owner: tf.Tensor  # [words] the word's match, counted from 1, or else 0

    def fields(self, stored: tf.Tensor, blank: Sequence[str]) -> list[tf.Tensor]:
        """Cuts the `stored` text of each of [matches] into fields, and gives each field for all [words].

        A word outside any match gets the `blank` ones.
        """
        rows = tf.reshape(flat.split(stored, flat.APART).parts, (-1, len(blank)))
        return tf.unstack(tf.gather(tf.concat([[blank], rows], 0), self.owner), axis=1)


def phrases_of(first: tf.Tensor, later: tf.Tensor, segment: tf.Tensor, longest: int | tf.Tensor) -> tf.Tensor:
    """[words, longest]: the phrases that begin at each word, or "" past the end of its segment.

    The others are [words]. `first` spells a word as it begins a phrase, and `later` as it follows another.
    """
    count, extent = tf.size(first), tf.range(longest)[:, None]
    word = tf.minimum(extent + tf.range(count), count)
    parts = tf.where(extent == 0, first, tf.gather(tf.concat([later, [""]], 0), word))
    is_inside = tf.gather(tf.concat([segment, [-1]], 0), word) == segment
    return tf.transpose(tf.where(is_inside, tf.scan(tf.add, parts, parallel_iterations=1), ""))


def matches_of(is_listed: tf.Tensor) -> Matches:
    """Chooses phrases that do not overlap, the longest first and then the leftmost, of [words, longest]."""
    size, longest = tf.unstack(tf.shape(is_listed))
    found = tf.cast(tf.where(is_listed), tf.int32)
    at = tf.gather(found, flat.places_of(_without_overlaps(found, size, longest)))
    marks = tf.ones_like(at[:, 0])
    begins, ends = (tf.scatter_nd(edge[:, None], marks, [size]) for edge in (at[:, 0], at[:, 0] + at[:, 1]))
    within = tf.cumsum(begins) > tf.cumsum(ends, exclusive=True)
    return Matches(at, begins > 0, tf.where(within, tf.cumsum(begins), 0))


def _without_overlaps(found: tf.Tensor, size: tf.Tensor, longest: tf.Tensor) -> tf.Tensor:
    """[matches]: which to keep. In each round, a phrase wins if it outranks all those that it overlaps."""
    start, extent = tf.unstack(found, axis=1)
    covered = start[:, None] + tf.minimum(tf.range(longest), extent[:, None])
    rank = (extent + 1) * size - start

    def highest_nearby(values: tf.Tensor) -> tf.Tensor:
        at_word = tf.math.unsorted_segment_max(values[:, None] + tf.zeros_like(covered), covered, size)
        return tf.reduce_max(tf.gather(at_word, covered), 1)

    def settle(rounds: tf.Tensor, undecided: tf.Tensor, kept: tf.Tensor) -> tuple[tf.Tensor, ...]:
        wins = undecided & (rank == highest_nearby(tf.where(undecided, rank, 0)))
        return rounds + 1, undecided & (highest_nearby(tf.cast(wins, tf.int32)) == 0), kept | wins

    return loop(
        lambda rounds, undecided, _: (rounds < _MOST_ROUNDS) & tf.reduce_any(undecided),
        settle,
        (tf.constant(0), rank > 0, rank < 0),
    )[2]
