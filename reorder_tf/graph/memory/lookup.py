"""Finds approved translations for a request: for each whole row, or else for its sentences.

Only an unambiguous hit of a whole row is approved, and it may differ only in the space at its edges.
Any other hit is a draft.
"""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.control_flow import when
from reorder_tf.graph.memory import drafts, matching
from reorder_tf.graph.memory.entries import Memory, MemoryEntry
from reorder_tf.graph.ops import flat, text
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.reading import Layout
from reorder_tf.text.rules import TextRules


class Recalled(NamedTuple):
    """What the memory has for a request."""

    row: tf.Tensor  # [rows] the memory's translation, or ""
    segment: tf.Tensor  # [segments] likewise
    sentence: tf.Tensor  # [sentences] whether its segment or its row has one
    is_approved: tf.Tensor  # [rows]
    warnings: dict[str, tf.Tensor]  # For each warning, the [rows] that get it.

    @classmethod
    def none(cls, layout: Layout) -> "Recalled":
        rows, segments = tf.fill([layout.rows], ""), tf.zeros_like(layout.segments.written)
        return cls(rows, segments, tf.zeros_like(layout.row, tf.bool), rows != "", {})


class _Hits(NamedTuple):
    """Each tensor is [texts]."""

    translation: tf.Tensor  # Or "".
    is_approved: tf.Tensor
    warnings: dict[str, tf.Tensor]


class MemoryLookup:
    """Reads a `memory` that was built with the same `splitter` and `target` rules."""

    def __init__(self, memory: Memory, splitter: GraphSplitter, target: TextRules) -> None:
        self._memory, self._splitter, self._target = memory, splitter, target

    def __call__(
        self, raw: tf.Tensor, contexts: tf.Tensor, layout: Layout, is_acronym: tf.Tensor, enabled: tf.Tensor
    ) -> Recalled:
        """`raw` and `contexts` are [rows], and `is_acronym` is [words]."""
        rows, row = layout.rows, layout.segments.row
        is_part = tf.gather(flat.count(tf.ones_like(row), row, rows) > 1, row)
        has_words = flat.count(tf.ones_like(layout.segment), layout.segment, tf.size(row)) > 0
        # The rows and their segments are looked up together, in one list.
        asked = tf.concat([raw, tf.where(is_part & has_words, layout.segments.written, "")], 0)
        owner = tf.concat([tf.range(rows), row], 0)
        acronyms = flat.count(is_acronym, layout.words.segment, tf.size(row))
        has_acronym = tf.concat([flat.count(acronyms, row, rows), acronyms], 0) > 0
        hits = self._hits(tf.where(enabled, asked, ""), tf.gather(contexts, owner), has_acronym)

        of_row, of_segment = hits.translation[:rows], hits.translation[rows:]
        known = (tf.gather(of_row, layout.row) != "") | (tf.gather(of_segment, layout.segment) != "")
        warnings = {
            warning: tf.where(of_row == "", flat.count(flags, owner, rows) > 0, flags[:rows])
            for warning, flags in hits.warnings.items()
        }
        return Recalled(of_row, of_segment, known, hits.is_approved[:rows], warnings)

    def _hits(self, texts: tf.Tensor, contexts: tf.Tensor, has_acronym: tf.Tensor) -> _Hits:
        """All are [texts]. A text that has an acronym of the glossary must match in its case."""
        query, entries = matching.query_of(texts, contexts, self._splitter), self._memory.entries
        # The strictest level that holds the text, or else EXACT, which then has no entry.
        is_held = entries.holds(query.keys)
        level = tf.argmax(tf.cast(is_held, tf.int32), 1, tf.int32)
        key = tf.gather(query.keys, level, batch_dims=1)
        entry = MemoryEntry.parsed(when(is_held, lambda: entries.lookup(key), tf.zeros_like(key)))
        other_case = (level == matching.ANY_CASE) | (level == matching.ANY_SLOTS_AND_CASE)
        other_slots = level >= matching.ANY_SLOTS

        is_swapped = (entry.swaps != "") & drafts.is_filled_by_position(query)
        # Nothing tells which capitals of a sentence in capitals would have to stay.
        is_shouted = (entry.casing == matching.CAPITALS) & (query.casing != matching.CAPITALS)
        found = (entry.translation != "") & ~is_swapped & ~(other_case & (is_shouted | has_acronym))
        is_adapted = found & (level != matching.EXACT) & (level != matching.ANY_CONTEXT)
        adapted = when(is_adapted, lambda: self._adapted(texts, query, entry), texts)
        translation = tf.where(is_adapted, adapted, entry.translation)

        doubts = {
            "approved for another context": level == matching.ANY_CONTEXT,
            "spacing or spelling differs": level == matching.ANY_SPACING,
            "case or closing punctuation differs": other_case,
            "numbers, placeholders or tags differ": other_slots,
            "taken from a longer approved text": entry.is_excerpt != "",
            "several translations are approved": entry.has_rivals != "",
        }
        warnings = {f"memory draft: {doubt}": found & flags for doubt, flags in doubts.items()}
        warnings["like an approved sentence, whose numbers or placeholders do not fit"] = ~found & (
            is_swapped | (level == matching.SIMILAR)
        )
        is_approved = found & (level <= matching.ANY_EDGES) & (entry.is_excerpt + entry.has_rivals == "")
        return _Hits(tf.where(found, translation, ""), is_approved, warnings)

    def _adapted(self, texts: tf.Tensor, query: matching.Query, entry: MemoryEntry) -> tf.Tensor:
        """[texts]: each entry's translation, with the slots, case, closing mark and edges of its text."""
        filled = drafts.filled(entry.translation, query, self._splitter.rules, self._target)
        masked, spans, _ = text.masked(filled, self._splitter.span)
        masked = drafts.cased_as(masked, query.casing, entry.casing, entry.other_initial, self._target)
        masked = self._memory.closing_marks.closed_as(masked, query.closing, entry.closing)
        before, after = (
            tf.strings.regex_replace(texts, f"(?s)^({matching.EDGE}).*?({matching.EDGE})$", edge)
            for edge in (r"\1", r"\2")
        )
        return before + text.filled(masked, spans) + after
