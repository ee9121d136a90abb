"""Builds the memory: which approved pairs enter it, and what it stores under each of their keys."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from reorder_tf.graph.additions import Additions, ApprovedPair, Unit
from reorder_tf.graph.memory import matching
from reorder_tf.graph.memory.drafts import ClosingMarks, Initials, templates_of
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.hashing import EncryptedTable
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.glossary import Glossary
from reorder_tf.graph.source.reading import words_of
from reorder_tf.text.hints import folded
from reorder_tf.text.rules import TextRules

_BETWEEN = b"\xfe"  # Parts the fields of an entry. No UTF-8 holds this byte.


class MemoryEntry(NamedTuple):
    """Each field is bytes when it is stored, and [texts] in the graph. A flag is true unless it is empty."""

    translation: Any = b""  # Or a template.
    casing: Any = b""  # The source's.
    closing: Any = b""  # The source's closing punctuation.
    other_initial: Any = b""  # See `Initials.in_other_case`.
    swaps: Any = b""  # The template changes the order of its slots.
    has_rivals: Any = b""  # Other translations are approved too.

    @classmethod
    def parsed(cls, stored: tf.Tensor) -> "MemoryEntry":
        whole = tf.where(stored == "", _BETWEEN.join(cls()), stored)
        return cls(*tf.unstack(tf.reshape(flat.split(whole, _BETWEEN).parts, (-1, len(cls._fields))), axis=1))


class Memory(NamedTuple):
    """The memory's tables."""

    entries: EncryptedTable
    closing_marks: ClosingMarks

    @classmethod
    def of(cls, layers: Sequence[Sequence[Unit]], splitter: GraphSplitter, target: TextRules) -> "Memory":
        """A later one of the `layers` wins over an earlier one."""
        units = [unit for layer in layers for unit in layer]
        initials, entries = Initials(units, target), {}
        for layer in layers:
            votes: defaultdict[bytes, list[MemoryEntry]] = defaultdict(list)
            for key, entry in _candidates(layer, splitter, initials):
                votes[key].append(entry)
            entries.update((key, _BETWEEN.join(_winner(rivals))) for key, rivals in votes.items())
        return cls(EncryptedTable.of(entries), ClosingMarks.of(units))


def layers_of(
    additions: Additions, splitter: GraphSplitter, glossary: Glossary
) -> tuple[list[list[Unit]], int]:
    """The memory's layers, and how many training pairs stay out because they go against the glossary."""
    given = additions.trained, *additions.corrections
    trained, *corrections = _without_corrected(list(map(_units, given)))
    kept = _true_to(glossary, trained, splitter) if additions.glossary and trained else trained
    return [layer for layer in (kept, *corrections) if layer], len(trained) - len(kept)


def _units(pairs: Iterable[ApprovedPair]) -> list[Unit]:
    return [unit for pair in pairs if (unit := Unit(*pair)).source.strip() and unit.target.strip()]


def _without_corrected(layers: Sequence[list[Unit]]) -> list[list[Unit]]:
    """Drops each pair that a later layer corrects, or it would live on under its looser keys."""
    later: dict[tuple[str, str], set[str]] = {}
    kept: list[list[Unit]] = []
    for layer in reversed(layers):
        in_layer = defaultdict(set)
        kept.insert(0, [])
        for unit in layer:
            key, target = (unit.context, unit.source.strip()), unit.target.strip()
            if key not in later or target in later[key]:
                in_layer[key].add(target)
                kept[0].append(unit)
        later = in_layer | later
    return kept


def _true_to(glossary: Glossary, units: Sequence[Unit], splitter: GraphSplitter) -> list[Unit]:
    """The pairs whose translation holds the stem of every term that their source calls for."""
    masked, found = splitter.parsed(tf.constant([unit.source for unit in units]))
    words = words_of(masked, found, splitter, glossary.edges.cut)
    terms, _ = glossary.find(words)
    wanted = tf.where(terms.stem == "", terms.translation, terms.stem)
    called_for = (tf.boolean_mask(part, terms.begins).numpy().tolist() for part in (words.segment, wanted))
    untrue = {
        number
        for number, term in zip(*called_for, strict=True)
        if folded(term.decode()) not in folded(units[number].target)
    }
    return [unit for number, unit in enumerate(units) if number not in untrue]


def _winner(rivals: list[MemoryEntry]) -> MemoryEntry:
    """Of several translations the most frequent wins, and of equals the last."""
    if len(rivals) == 1:
        return rivals[0]
    counts = Counter(entry.translation for entry in rivals)
    best = max(reversed(rivals), key=lambda entry: counts[entry.translation])
    return best._replace(has_rivals=b"1" * (len(counts) > 1))


def _candidates(
    units: Sequence[Unit], splitter: GraphSplitter, initials: Initials
) -> Iterator[tuple[bytes, MemoryEntry]]:
    """Each key of each pair, with what the pair would store under it."""
    sources, _, contexts = zip(*units, strict=True)
    targets = [unit.target.strip() for unit in units]
    query = matching.query_of(tf.constant(sources), tf.constant(contexts), splitter)
    templates = templates_of(query, tf.constant(targets), matching.slot_pattern(splitter))
    columns = (part.numpy().tolist() for part in (query.keys, query.has_words, query.casing, query.closing))
    for number, (keys, has_words, casing, closing) in enumerate(zip(*columns, strict=True)):
        initial = initials.in_other_case(targets[number], casing.decode())
        entry = MemoryEntry(units[number].target.encode(), casing, closing, initial.encode())
        yield from ((keys[level], entry) for level in (matching.EXACT, matching.ANY_CONTEXT))
        if not has_words:
            continue
        entry = entry._replace(translation=targets[number].encode())
        yield from ((keys[level], entry) for level in (matching.ANY_SPACING, matching.ANY_CASE))
        if template := templates.get(number):
            entry = entry._replace(translation=template.text, swaps=b"1" * template.swaps)
            yield from ((keys[level], entry) for level in (matching.ANY_SLOTS, matching.ANY_SLOTS_AND_CASE))
        if number in templates:
            yield keys[matching.SIMILAR], MemoryEntry()
