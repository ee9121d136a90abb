"""Finds terms in text without spaces, where a learnt word may run across a term's edge."""

from collections.abc import Collection

import tensorflow as tf

from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.ops.sealing import HashedRows
from reorder_tf.graph.source.phrases import matches_of, phrases_of
from reorder_tf.text.scripts import UNSPACED

_LONGEST = 32  # Characters. The work grows with the square of this; a longer term is found by its words.


class TermEdges(tf.Module):
    """A pattern would do, but the export would show it."""

    def __init__(self, terms: Collection[str]) -> None:
        super().__init__()
        self._terms = HashedRows(list(terms))
        self._longest = min(max(map(len, terms)), _LONGEST)

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        """[texts], with a line feed before and after each term."""
        cut, _ = text.around(texts, f" ?[{UNSPACED}]")
        real = flat.places_of(cut.parts != "")
        characters, owner = tf.gather(cut.parts, real), tf.gather(cut.owner, real)
        phrases = phrases_of(text.bare(characters), characters, owner, self._longest)
        match = matches_of(self._terms.lookup(phrases) > 0).owner
        return flat.join(tf.where(flat.starts(match), "\n", "") + characters, owner, tf.size(texts))
