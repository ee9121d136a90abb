"""Finds approved translations. Only an exact, unambiguous hit is approved; any other is a draft."""

from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf

from reorder_tf.decoding.control_flow import when
from reorder_tf.graph.additions import Unit
from reorder_tf.graph.memory import matching, templates
from reorder_tf.graph.memory.adapting import Adapter
from reorder_tf.graph.memory.entries import Entry, entries_of
from reorder_tf.graph.ops.sealing import Vault
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.text.rules import TextRules


class Hits(NamedTuple):
    """Each tensor is [texts]."""

    translation: tf.Tensor  # Or nothing.
    is_approved: tf.Tensor
    warnings: dict[str, tf.Tensor]


class GraphMemory(tf.Module):
    def __init__(self, layers: Sequence[Sequence[Unit]], splitter: GraphSplitter, target: TextRules) -> None:
        """A later one of the `layers` wins over an earlier one."""
        super().__init__()
        self._splitter, self._target = splitter, target
        self._adapter = Adapter([unit for layer in layers for unit in layer], splitter, target)
        entries: dict[bytes, bytes] = {}
        for layer in layers:
            entries |= entries_of(layer, splitter, self._adapter)
        self._vault = Vault(entries)

    def __call__(self, texts: tf.Tensor, contexts: tf.Tensor, has_acronym: tf.Tensor) -> Hits:
        """All are [texts]. Case is heeded in a text that has an acronym of the glossary."""
        query = matching.query_of(texts, contexts, self._splitter)
        # The closest level that holds the text, or else EXACT, which then has no entry.
        is_held = self._vault.holds(query.keys)
        level = tf.argmax(tf.cast(is_held, tf.int32), 1, tf.int32)
        key = tf.gather(query.keys, level, batch_dims=1)
        entry = Entry.parsed(when(is_held, lambda: self._vault(key), tf.zeros_like(key)))
        other_case = (level == matching.ANY_CASE) | (level == matching.ANY_SLOTS_AND_CASE)
        other_slots = level >= matching.ANY_SLOTS

        is_swapped = (entry.swaps != "") & templates.is_filled_by_position(query)
        # Nothing tells which capitals of a sentence in capitals would have to stay.
        is_shouted = (entry.casing == matching.CAPITALS) & (query.casing != matching.CAPITALS)
        found = (entry.translation != "") & ~is_swapped & ~(other_case & (is_shouted | has_acronym))
        is_adapted = found & (level > matching.ANY_CONTEXT)
        drafts = when(is_adapted, lambda: self._drafts(texts, query, entry), texts)
        translation = tf.where(is_adapted, drafts, entry.translation)

        doubts = {
            "approved for another context": level == matching.ANY_CONTEXT,
            "spacing or spelling differs": level == matching.ANY_SPACING,
            "case or closing punctuation differs": other_case,
            "numbers, placeholders or tags differ": other_slots,
            "several translations are approved": entry.has_rivals != "",
        }
        warnings = {f"memory draft: {doubt}": found & flags for doubt, flags in doubts.items()}
        warnings["like an approved sentence, whose numbers or placeholders do not fit"] = ~found & (
            is_swapped | (level == matching.SIMILAR)
        )
        is_approved = found & (level == matching.EXACT) & (entry.has_rivals == "")
        return Hits(tf.where(found, translation, ""), is_approved, warnings)

    def _drafts(self, texts: tf.Tensor, query: matching.Query, entry: Entry) -> tf.Tensor:
        drafts = templates.filled(entry.translation, query, self._splitter.rules, self._target)
        drafts = self._adapter(drafts, query, entry.casing, entry.closing, entry.other_initial)
        before, after = (
            tf.strings.regex_replace(texts, f"(?s)^({matching.EDGE}).*?({matching.EDGE})$", edge)
            for edge in (r"\1", r"\2")
        )
        return before + drafts + after
