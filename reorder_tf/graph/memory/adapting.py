"""Gives a draft the case and the closing punctuation of the text that was asked for, where that is safe."""

from collections import Counter
from collections.abc import Sequence

import regex
import tensorflow as tf

from reorder_tf.graph.additions import Unit
from reorder_tf.graph.memory.matching import CAPITALISED, CAPITALS, CLOSING, LOWER_CASE, Query, closing_of
from reorder_tf.graph.ops import text
from reorder_tf.graph.ops.text import GraphSplitter, matches
from reorder_tf.graph.target.writing import in_capitals
from reorder_tf.text.rules import TextRules, rewriter

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_INNER_WORD = regex.compile(r"(?<=[\p{L}\p{M},] )[\p{L}\p{M}]+")


class Adapter(tf.Module):
    """Learns from the memory's pairs how the target closes a sentence, and which words keep a capital."""

    def __init__(self, units: Sequence[Unit], splitter: GraphSplitter, target: TextRules) -> None:
        super().__init__()
        self._span, self._target = splitter.span, target
        self._lower, self._upper = rewriter(target.lower), rewriter(target.upper)
        # A function, since a module would track each word.
        self._uses = Counter(word for unit in units for word in _INNER_WORD.findall(unit.target)).__getitem__
        sources, targets = (
            closing_of(tf.constant([unit[side].strip() for unit in units])).numpy() for side in (0, 1)
        )
        seen = Counter(zip((mark.decode().strip() for mark in sources), targets, strict=True))
        marks = {asked: mark for (asked, mark), _ in reversed(seen.most_common()) if asked and mark}
        self._rows, self._marks = text.row_table(list(marks)), (b"", *marks.values())

    def other_initial(self, translation: str, casing: str) -> str:
        """How `translation` begins if its source, of this `casing`, changes the case of its first letter."""
        if not (word := _WORD.match(translation)):
            return ""
        if casing == LOWER_CASE:
            return self._upper(word[0][0]).title() if word[0].islower() else ""
        lower = self._lower(word[0][0]).lower()
        return lower if self._uses(lower + word[0][1:]) > self._uses(word[0]) else ""

    def __call__(
        self, drafts: tf.Tensor, query: Query, casing: tf.Tensor, closing: tf.Tensor, other_initial: tf.Tensor
    ) -> tf.Tensor:
        """All are [texts], and the last three are of the approved pair."""
        masked, found, _ = text.masked(drafts, self._span)
        flips = ((casing == CAPITALISED) & (query.casing == LOWER_CASE)) | (
            (casing == LOWER_CASE) & (query.casing == CAPITALISED)
        )
        flips &= (other_initial != "") & matches(masked, r"(?s)\pL.*")
        masked = tf.where(flips, other_initial + tf.strings.regex_replace(masked, r"^\pL", ""), masked)
        shouts = (query.casing == CAPITALS) & (casing != CAPITALS)
        masked = tf.where(shouts, in_capitals(masked, self._target), masked)

        # A mark that the source lacks is an abbreviation's, and an inverted mark has a partner.
        is_bound = ((closing == "") & (closing_of(masked) != "")) | matches(masked, "(?s).*[¿¡].*")
        row = self._rows.lookup(query.closing)
        mark = tf.where(row > 0, tf.gather(self._marks, row), query.closing)
        closed = tf.strings.regex_replace(masked, CLOSING, "") + mark
        return text.filled(tf.where((query.closing != closing) & ~is_bound, closed, masked), found)
