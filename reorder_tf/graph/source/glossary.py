"""Finds a glossary's terms among words."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.control_flow import when
from reorder_tf.errors import InputError
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.ops.hashing import EncryptedTable, HashedRows
from reorder_tf.graph.ops.text import GraphSplitter, matches
from reorder_tf.graph.source.copying import Acronyms
from reorder_tf.graph.source.reading import Words, words_of
from reorder_tf.graph.source.terms import Stemmer, Terms, matches_of, phrases_of
from reorder_tf.limits import MAX_TERM_WORDS
from reorder_tf.text.scripts import UNSPACED, is_unspaced

_CAPITAL = r"[^\P{Lu}\p{Cherokee}]"
_ACRONYM = rf"\P{{Ll}}*{_CAPITAL}\P{{Ll}}*{_CAPITAL}\P{{Ll}}*\p{{Ll}}?"  # Such as IT, and IDs.
_MOST_CHARACTERS = 32  # The work grows with the square of this. A longer term is found by its words.


class TermEdges(NamedTuple):
    """Cuts text without spaces at the edges of terms, since a learnt word may run across one.

    A regular expression would do, but anyone could read the terms in it.
    """

    terms: HashedRows
    longest: tf.Tensor  # In characters, or 0 if there is no such term.

    @classmethod
    def of(cls, terms: Collection[str]) -> "TermEdges":
        longest = min(max(map(len, terms), default=0), _MOST_CHARACTERS)
        return cls(HashedRows.of(list(terms)), tf.constant(longest))

    def cut(self, texts: tf.Tensor) -> tf.Tensor:
        """[texts], with a line feed before and after each term."""
        return when(self.longest > 0, lambda: self._cut(texts), texts)

    def _cut(self, texts: tf.Tensor) -> tf.Tensor:
        cut, _ = text.around(texts, f" ?[{UNSPACED}]")
        real = flat.places_of(cut.parts != "")
        characters, owner = tf.gather(cut.parts, real), tf.gather(cut.owner, real)
        phrases = phrases_of(text.bare(characters), characters, owner, self.longest)
        match = matches_of(self.terms.lookup(phrases) > 0).owner
        return flat.join(tf.where(flat.starts(match), "\n", "") + characters, owner, tf.size(texts))


class Glossary(NamedTuple):
    """A glossary's tables. A term is found in any letter case, but its acronyms only in capitals."""

    entries: EncryptedTable  # For each form of a term: its translation, the stem, and "*" if it is inflected.
    longest: tf.Tensor  # In words, or 0 if there is no term.
    acronyms: HashedRows
    homographs: HashedRows  # The acronyms that also spell a plain word, as IT does.
    edges: TermEdges

    @classmethod
    def of(
        cls,
        pairs: Sequence[tuple[str, str]],
        splitter: GraphSplitter,
        plain_words: Container[str] = (),
        stemmer: Stemmer | None = None,
    ) -> "Glossary":
        """The last of several `pairs` for a term wins. With a `stemmer`, terms are hints and may inflect."""
        sources = [source.strip() for source, _ in pairs]
        edges = TermEdges.of(set(filter(is_unspaced, sources)))
        words = words_of(*splitter.parsed(tf.constant(sources, tf.string)), splitter, edges.cut)
        lengths = flat.count(tf.ones_like(words.is_span), words.segment, len(sources)).numpy()
        if lengths.max(initial=0) > MAX_TERM_WORDS:
            raise InputError(
                f"The glossary's {sources[lengths.argmax()]!r} has more than {MAX_TERM_WORDS} words. "
                "Give whole sentences with --memory."
            )
        is_acronym = matches(words.bare, _ACRONYM)
        acronyms = {token.decode() for token in tf.boolean_mask(words.normalized, is_acronym).numpy()}
        phrases = flat.join(_marked(words, is_acronym), words.segment, len(sources), " ").numpy()
        # An empty translation stands for the source's words, as the request writes them.
        translations = {
            phrase: "" if target.strip() == source else target.strip()
            for phrase, source, (_, target) in zip(phrases, sources, pairs, strict=True)
            if phrase
        }
        return cls(
            EncryptedTable.of(_entries(translations, stemmer).items()),
            tf.constant(lengths.max(initial=0)),
            HashedRows.of(list(acronyms)),
            HashedRows.of([token for token in acronyms if token in plain_words]),
            edges,
        )

    def find(self, words: Words, enabled: tf.Tensor = True) -> tuple[Terms, Acronyms]:
        """The terms among `words`, and which of the words are acronyms of terms."""
        nothing = Terms.none(words), Acronyms.none(words)
        return when((self.longest > 0) & enabled, lambda: self._find(words), nothing)

    def _find(self, words: Words) -> tuple[Terms, Acronyms]:
        is_acronym = matches(words.bare, _ACRONYM) & (self.acronyms.lookup(words.normalized) > 0)
        plain, marked = (
            phrases_of(tokens, " " + tokens, words.segment, self.longest)
            for tokens in (words.normalized, _marked(words, is_acronym))
        )
        # Capitals tell nothing where the other words have them too. A longer term is evidence enough.
        is_homograph = is_acronym & (self.homographs.lookup(words.normalized) > 0)
        is_doubtful = is_homograph & self.entries.holds(marked[:, 0]) & _among_capitals(words, is_acronym)
        as_marked = self.entries.holds(marked) & ~(is_doubtful[:, None] & (tf.range(self.longest) == 0))
        phrases = tf.where(as_marked, marked, plain)
        found = matches_of(self.entries.holds(phrases))

        stored = self.entries.lookup(tf.gather_nd(phrases, found.at))
        translation, stem, inflected = found.fields(stored, ["", "", ""])
        covers = found.owner > 0
        as_written = text.bare(flat.join(words.written, found.owner, tf.shape(found.at)[0] + 1)[1:])
        as_written = tf.gather(tf.concat([[""], as_written], 0), found.owner)
        terms = Terms.none(words)._replace(
            covers=covers,
            begins=found.begins,
            translation=tf.where(translation == "", as_written, translation),
            is_copy=covers,
            is_hint=stem != "",
            stem=stem,
            needs_network=inflected != "",
        )
        needs_capitals = tf.gather(tf.concat([[False], tf.gather_nd(as_marked, found.at)], 0), found.owner)
        return terms, Acronyms(is_acronym & needs_capitals, is_doubtful & ~covers)


def _entries(translations: Mapping[bytes, str], stemmer: Stemmer | None) -> dict[bytes, bytes]:
    """What `Glossary.entries` holds. A listed term wins over a form that is guessed of another."""
    stems = {term: stemmer(target) if stemmer else "" for term, target in translations.items()}
    guessed = {form: term for term in stems if stemmer and stems[term] for form in _forms(term, stemmer)}
    return {
        form: flat.APART.join((translations[term].encode(), stems[term].encode(), b"*" * (form != term)))
        for form, term in (guessed | {term: term for term in translations}).items()
    }


def _forms(phrase: bytes, stemmer: Stemmer) -> Iterator[bytes]:
    """The first word and the last may change, since either may be the head. An acronym never does."""
    words = phrase.split(b" ")
    options = [
        [word, *map(str.encode, stemmer.forms(word.decode()))]
        if at in (0, len(words) - 1) and flat.APART not in word
        else [word]
        for at, word in enumerate(words)
    ]
    return map(b" ".join, product(*options))


def _marked(words: Words, is_acronym: tf.Tensor) -> tf.Tensor:
    """[words]: normalised, with a mark after each acronym, so that `IT` and `it` are different keys."""
    return words.normalized + tf.where(is_acronym, flat.APART, "")


def _among_capitals(words: Words, is_acronym: tf.Tensor) -> tf.Tensor:
    """[words]: whether its sentence has other words than acronyms, and all of them are in capitals."""
    other, segments = ~words.is_span & ~is_acronym, tf.reduce_max(tf.pad(words.segment, [[0, 1]])) + 1
    upper, lower = (
        flat.count(other & matches(words.bare, case), words.segment, segments)
        for case in (r".*\p{Lu}.*", r".*[\p{Ll}\p{Lo}].*")
    )
    return tf.gather((upper > 0) & (lower == 0), words.segment)
