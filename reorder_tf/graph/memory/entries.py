"""Builds the memory: which approved pairs enter it, and what it stores under each of their keys."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import tensorflow as tf

from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.formats.weblate import masked_pairs
from reorder_tf.graph.additions import Additions, ApprovedPair, Unit
from reorder_tf.graph.memory import matching
from reorder_tf.graph.memory.drafts import ClosingMarks, Initials, templates_of
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.hashing import EncryptedTable
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.glossary import Glossary
from reorder_tf.graph.source.reading import words_of
from reorder_tf.text.inflection import folded
from reorder_tf.text.rule_table import with_todays_spans
from reorder_tf.text.rules import Splitter, TextRules

_BETWEEN = b"\xfe"  # Parts the fields of an entry. No UTF-8 holds this byte.
# A sentence of a longer text may be this many times as long as expected, and this many characters more.
_LENGTH_FACTOR, _LENGTH_SLACK = 1.6, 10


class MemoryEntry(NamedTuple):
    """Each field is bytes when it is stored, and [texts] in the graph. A flag is true unless it is empty."""

    translation: Any = b""  # Or a template.
    casing: Any = b""  # The source's.
    closing: Any = b""  # The source's closing punctuation.
    other_initial: Any = b""  # See `Initials.in_other_case`.
    is_excerpt: Any = b""  # See `Contents.excerpts`.
    swaps: Any = b""  # The template changes the order of its slots.
    has_rivals: Any = b""  # Other translations are approved too.

    @classmethod
    def parsed(cls, stored: tf.Tensor) -> "MemoryEntry":
        whole = tf.where(stored == "", _BETWEEN.join(cls()), stored)
        return cls(*tf.unstack(tf.reshape(flat.split(whole, _BETWEEN).parts, (-1, len(cls._fields))), axis=1))


class Contents(NamedTuple):
    """The pairs that enter the memory."""

    layers: list[list[Unit]]  # A later layer wins over an earlier one.
    excerpts: set[Unit]  # Those that were approved only as a sentence of a longer text.
    set_aside: int  # How many training pairs stay out, because they go against the glossary.

    @classmethod
    def of(
        cls, additions: Additions, glossary: Glossary, splitter: GraphSplitter, target: TextRules
    ) -> "Contents":
        """The training pairs come first, then the sentences of longer corrections, then the corrections."""
        trained, corrections = _units(additions.trained), list(map(_units, additions.corrections))
        sentences = [_sentence_pairs(layer, splitter.rules, target) for layer in corrections]
        trained, *corrected = _without_corrected([trained, *sentences, *corrections])
        kept = _true_to(glossary, trained, splitter) if additions.glossary and trained else trained
        excerpts = set(chain(*sentences)).difference(kept, *corrections)
        return cls([layer for layer in (kept, *corrected) if layer], excerpts, len(trained) - len(kept))


class Memory(NamedTuple):
    """The memory's tables."""

    entries: EncryptedTable
    closing_marks: ClosingMarks

    @classmethod
    def of(cls, contents: Contents, splitter: GraphSplitter, target: TextRules) -> "Memory":
        units = list(chain(*contents.layers))
        initials, entries = Initials(units, target), dict[bytes, bytes]()
        for layer in contents.layers:
            votes: defaultdict[bytes, list[MemoryEntry]] = defaultdict(list)
            for key, entry in _candidates(layer, contents.excerpts, splitter, initials):
                votes[key].append(entry)
            entries.update((key, _BETWEEN.join(_winner(rivals))) for key, rivals in votes.items())
        return cls(EncryptedTable.of(entries), ClosingMarks.of(units))


def _units(pairs: Iterable[ApprovedPair]) -> list[Unit]:
    return [unit for pair in pairs if (unit := Unit(*pair)).source.strip() and unit.target.strip()]


def _sentence_pairs(units: Iterable[Unit], source: TextRules, target: TextRules) -> list[Unit]:
    """The sentences of each pair that has several, if they pair one to one."""
    source_splitter, target_splitter = Splitter(source), Splitter(with_todays_spans(target))
    found = []
    for unit in units:
        sources, targets = source_splitter.sentences(unit.source), target_splitter.sentences(unit.target)
        if len(sources) == len(targets) > 1:
            pairs = [Unit(*texts, unit.context) for texts in zip(sources, targets, strict=True)]
            if all(_is_plausible(pair, len(unit.target) / len(unit.source)) for pair in pairs):
                found += pairs
    return found


def _is_plausible(pair: Unit, length_ratio: float) -> bool:
    """Equal counts prove little: a translator may have swapped two sentences, or moved a clause."""
    shorter, longer = sorted((length_ratio * len(pair.source), len(pair.target)))
    return longer <= _LENGTH_FACTOR * shorter + _LENGTH_SLACK and same_placeholders(pair.source, pair.target)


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
    units: Sequence[Unit], excerpts: Container[Unit], splitter: GraphSplitter, initials: Initials
) -> Iterator[tuple[bytes, MemoryEntry]]:
    """Each key of each pair, with what the pair would store under it."""
    sources, _, contexts = zip(*units, strict=True)
    targets = [unit.target.strip() for unit in units]
    query = matching.query_of(tf.constant(sources), tf.constant(contexts), splitter)
    templates = templates_of(query, tf.constant(targets), matching.slot_pattern(splitter))
    columns = (part.numpy().tolist() for part in (query.keys, query.has_words, query.casing, query.closing))
    for number, (unit, keys, has_words, casing, closing) in enumerate(zip(units, *columns, strict=True)):
        initial = initials.in_other_case(targets[number], casing.decode()).encode()
        entry = MemoryEntry(unit.target.encode(), casing, closing, initial, b"1" * (unit in excerpts))
        yield from ((keys[level], entry) for level in (matching.EXACT, matching.ANY_CONTEXT))
        # Weblate puts markers in the place of placeholders and tags, which no template would match.
        for source, target in masked_pairs(unit.source, unit.target):
            masked = entry._replace(translation=target.encode())
            yield from ((key, masked) for key in matching.literal_keys(source, unit.context))
        entry = entry._replace(translation=targets[number].encode())
        yield keys[matching.ANY_EDGES], entry
        if not has_words:
            continue
        yield from ((keys[level], entry) for level in (matching.ANY_SPACING, matching.ANY_CASE))
        if template := templates.get(number):
            entry = entry._replace(translation=template.text, swaps=b"1" * template.swaps)
            yield from ((keys[level], entry) for level in (matching.ANY_SLOTS, matching.ANY_SLOTS_AND_CASE))
        if number in templates:
            yield keys[matching.SIMILAR], MemoryEntry()
