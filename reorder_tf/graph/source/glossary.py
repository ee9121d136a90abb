"""Finds a glossary's terms among words."""

from collections.abc import Container, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import tensorflow as tf

from reorder_tf.errors import InputError
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.ops.sealing import HashedRows, Vault
from reorder_tf.graph.ops.text import GraphSplitter, matches
from reorder_tf.graph.source.hinting import Hints, Stemmer
from reorder_tf.graph.source.phrases import matches_of, phrases_of
from reorder_tf.graph.source.reading import Words, words_of
from reorder_tf.graph.source.term_edges import TermEdges
from reorder_tf.limits import MAX_TERM_WORDS
from reorder_tf.text.scripts import is_unspaced

_CAPITAL = r"[^\P{Lu}\p{Cherokee}]"
_ACRONYM = rf"\P{{Ll}}*{_CAPITAL}\P{{Ll}}*{_CAPITAL}\P{{Ll}}*\p{{Ll}}?"  # Such as IT, and IDs.


class Terms(NamedTuple):
    """Each is [words]."""

    begins: tf.Tensor
    goes_on: tf.Tensor  # A later word of a term.
    translation: tf.Tensor  # Where a term begins.
    is_acronym: tf.Tensor  # In a term that needs its capitals.
    is_doubtful: tf.Tensor  # Taken for a plain word, since its whole sentence is in capitals.
    stem: tf.Tensor  # Of a translation that the network inflects. Any other is copied.
    is_inflected: tf.Tensor  # In another form than the glossary's.

    @classmethod
    def none(cls, words: Words) -> "Terms":
        never = tf.zeros_like(words.is_span)
        return cls(never, never, words.bare, never, never, tf.zeros_like(words.bare), never)

    def as_hints(self) -> Hints:
        is_last = (self.stem != "") & ~flat.shifted(self.goes_on, -1, False)
        return Hints(self.stem != "", *(tf.where(is_last, own, "") for own in (self.translation, self.stem)))


class GraphGlossary(tf.Module):
    """Of several entries for one term, the last wins. A term's acronyms match only in capitals.

    With a `stemmer`, terms are hints, and their inflected forms match too.
    """

    def __init__(
        self,
        entries: Sequence[tuple[str, str]],
        splitter: GraphSplitter,
        plain_words: Container[str] = (),
        stemmer: Stemmer | None = None,
    ) -> None:
        super().__init__()
        sources = [source.strip() for source, _ in entries]
        unspaced = {source for source in sources if is_unspaced(source)}
        self.edges = TermEdges(unspaced) if unspaced else None
        words = words_of(*splitter.parsed(tf.constant(sources)), splitter, self.edges)
        is_acronym = matches(words.bare, _ACRONYM)
        acronyms = {token.decode() for token in tf.boolean_mask(words.normalized, is_acronym).numpy()}
        self._acronyms = HashedRows(list(acronyms))
        self._homographs = HashedRows([token for token in acronyms if token in plain_words])
        phrases = flat.join(_marked(words, is_acronym), words.segment, len(sources), " ").numpy()
        lengths = tf.math.bincount(words.segment, minlength=len(sources)).numpy()
        if lengths.max() > MAX_TERM_WORDS:
            raise InputError(
                f"The glossary's {sources[lengths.argmax()]!r} has more than {MAX_TERM_WORDS} words. "
                "Give whole sentences with --memory."
            )
        self._longest = max(int(lengths.max()), 1)
        # An empty translation stands for the source's own words.
        terms = {
            phrase: "" if target.strip() == source else target.strip()
            for phrase, source, (_, target) in zip(phrases, sources, entries, strict=True)
            if phrase
        }
        stems = {phrase: stemmer(target) if stemmer else "" for phrase, target in terms.items()}
        forms = {form: own for own in terms if stemmer and stems[own] for form in _forms(own, stemmer)}
        self.has_hints = any(stems.values())
        self._terms = Vault(
            {
                form: flat.APART.join((terms[own].encode(), stems[own].encode(), b"*" * (form != own)))
                for form, own in (forms | {own: own for own in terms}).items()
            }
        )

    def __call__(self, words: Words, enabled: tf.Tensor = True) -> Terms:
        is_acronym = matches(words.bare, _ACRONYM) & (self._acronyms.lookup(words.normalized) > 0)
        plain, marked = (
            phrases_of(own, " " + own, words.segment, self._longest)
            for own in (words.normalized, _marked(words, is_acronym))
        )
        # Capitals tell nothing where the other words have them too. A longer term is evidence enough.
        is_doubtful = (
            (self._homographs.lookup(words.normalized) > 0) & self._terms.holds(marked[:, 0]) & is_acronym
        ) & _among_capitals(words, is_acronym)
        as_marked = self._terms.holds(marked) & ~(is_doubtful[:, None] & (tf.range(self._longest) == 0))
        phrases = tf.where(as_marked, marked, plain)
        at, begins, owner = found = matches_of(self._terms.holds(phrases) & enabled)
        as_written = text.bare(flat.join(words.written, owner, tf.shape(at)[0] + 1)[1:])
        fields = flat.split(self._terms(tf.gather_nd(phrases, at)), flat.APART).parts
        listed, stems, inflected = tf.unstack(
            tf.concat([[["", "", ""]], tf.reshape(fields, (-1, 3))], 0), axis=1
        )
        translations = tf.where(listed == "", tf.concat([[""], as_written], 0), listed)
        return Terms(
            begins,
            found.goes_on,
            tf.gather(translations, owner),
            is_acronym & tf.gather(tf.concat([[False], tf.gather_nd(as_marked, at)], 0), owner),
            is_doubtful & (owner == 0) & enabled,
            tf.gather(stems, owner),
            tf.gather(inflected != "", owner),
        )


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
    return words.normalized + tf.where(is_acronym, flat.APART, "")


def _among_capitals(words: Words, is_acronym: tf.Tensor) -> tf.Tensor:
    """[words]: whether its sentence has other words than acronyms, and all of them are in capitals."""
    other, segments = ~words.is_span & ~is_acronym, tf.reduce_max(tf.pad(words.segment, [[0, 1]])) + 1
    upper, lower = (
        flat.count(other & matches(words.bare, case), words.segment, segments)
        for case in (r".*\p{Lu}.*", r".*[\p{Ll}\p{Lo}].*")
    )
    return tf.gather((upper > 0) & (lower == 0), words.segment)
