"""Finds a glossary's terms among words: the longest first, and then the leftmost."""

from collections.abc import Sequence
from typing import NamedTuple

import re2
import tensorflow as tf

from reorder_tf.errors import InputError
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.reading import Words, words_of
from reorder_tf.limits import MAX_TERM_WORDS
from reorder_tf.text.scripts import is_unspaced

_ROUNDS = 50  # Each settles one link in a chain of terms that overlap.


class Terms(NamedTuple):
    """Each is [words]."""

    begins: tf.Tensor
    goes_on: tf.Tensor  # A later word of a term.
    translation: tf.Tensor  # Where a term begins.


class GraphGlossary(tf.Module):
    """Of several entries for one term, the last wins."""

    def __init__(self, entries: Sequence[tuple[str, str]], splitter: GraphSplitter) -> None:
        super().__init__()
        sources = [source.strip() for source, _ in entries]
        # Learnt units may run across the edge of a term, so the text is first cut there.
        unspaced = {source for source in sources if is_unspaced(source)}
        self.whole = "|".join(map(re2.escape, sorted(unspaced, key=lambda term: (-len(term), term))))
        masked, found, _ = text.masked(tf.constant(sources), splitter.span)
        words = words_of(masked, found, splitter, self.whole)
        phrases = flat.join(words.normalized, words.segment, len(sources), " ").numpy()
        lengths = tf.math.bincount(words.segment, minlength=len(sources)).numpy()
        if lengths.max() > MAX_TERM_WORDS:
            raise InputError(
                f"The glossary's {sources[lengths.argmax()]!r} has more than {MAX_TERM_WORDS} words. "
                "Give whole sentences with --memory."
            )
        self._longest = max(int(lengths.max()), 1)
        # An empty translation stands for the source's own words.
        terms = {
            phrase.decode(): "" if target.strip() == source else target.strip()
            for phrase, source, (_, target) in zip(phrases, sources, entries, strict=True)
            if phrase
        }
        self._rows = text.row_table(list(terms))
        self._translations = tf.Variable(["", *terms.values()], trainable=False)

    def __call__(self, words: Words) -> Terms:
        phrase, rows = words.normalized, [self._rows.lookup(words.normalized)]
        for later in range(1, self._longest):
            phrase += " " + flat.shifted(words.normalized, -later, "")
            same_sentence = flat.shifted(words.segment, -later, -1) == words.segment
            rows.append(tf.where(same_sentence, self._rows.lookup(phrase), 0))
        rows = tf.stack(rows, 1)
        start, extent = tf.unstack(tf.cast(tf.where(rows > 0), tf.int32), axis=1)
        size = tf.size(words.normalized)
        chosen = flat.places_of(self._without_overlaps(start, extent, size))
        start, extent = tf.gather(start, chosen), tf.gather(extent, chosen)

        marks = tf.ones_like(start)
        begins = tf.scatter_nd(start[:, None], marks, [size])
        ends = tf.scatter_nd((start + extent)[:, None], marks, [size])
        within = tf.cumsum(begins) > tf.cumsum(ends, exclusive=True)
        owner = tf.where(within, tf.cumsum(begins), 0)
        as_written = text.bare(flat.join(words.written, owner, tf.size(start) + 1)[1:])
        listed = tf.gather(self._translations, tf.gather_nd(rows, tf.stack([start, extent], 1)))
        translations = tf.concat([[""], tf.where(listed == "", as_written, listed)], 0)
        return Terms(begins > 0, within & (begins == 0), tf.gather(translations, owner))

    def _without_overlaps(self, start: tf.Tensor, extent: tf.Tensor, size: tf.Tensor) -> tf.Tensor:
        """Which of the matches, [matches], are kept. `extent` counts a match's words after the first."""
        covered = start[:, None] + tf.minimum(tf.range(self._longest), extent[:, None])
        rank = (extent + 1) * size - start

        def highest_nearby(values: tf.Tensor) -> tf.Tensor:
            at_word = tf.math.unsorted_segment_max(values[:, None] + tf.zeros_like(covered), covered, size)
            return tf.reduce_max(tf.gather(at_word, covered), 1)

        def settle(undecided: tf.Tensor, kept: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            wins = undecided & (rank == highest_nearby(tf.where(undecided, rank, 0)))
            return undecided & (highest_nearby(tf.cast(wins, tf.int32)) == 0), kept | wins

        shapes = (tf.TensorShape([None]),) * 2
        return tf.while_loop(
            lambda undecided, _: tf.reduce_any(undecided),
            settle,
            (rank > 0, rank < 0),
            shapes,
            maximum_iterations=_ROUNDS,
        )[1]
