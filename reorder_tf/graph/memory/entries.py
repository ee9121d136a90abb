"""Builds the memory: which approved pairs enter it, and what it stores under each of their keys."""

import contextlib
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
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
from reorder_tf.runtime.sampling import batched
from reorder_tf.text.inflection import folded
from reorder_tf.text.rule_table import with_todays_spans
from reorder_tf.text.rules import Splitter, TextRules

_BETWEEN = b"\xfe"  # Parts the fields of an entry. No UTF-8 holds this byte.
# A sentence of a longer text may be this many times as long as expected, and this many characters more.
_LENGTH_FACTOR, _LENGTH_SLACK = 1.6, 10
_BATCH = 10_000
_Approved = dict[tuple[str, str], set[str]]  # The translations of each context and source.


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


class Contents:
    """The pairs that enter the memory, in layers of which a later one wins.

    The training pairs come first, then the sentences of longer corrections, then the corrections.
    """

    def __init__(
        self, additions: Additions, glossary: Glossary, splitter: GraphSplitter, target: TextRules
    ) -> None:
        corrections = [list(_units(layer)) for layer in additions.corrections]
        sentences = [_sentence_pairs(layer, splitter.rules, target) for layer in corrections]
        self._corrections, self._approved = _without_corrected([*sentences, *corrections])
        self._trained, self._splitter = additions.trained, splitter
        self._glossary = glossary if additions.glossary else None
        # Those that were approved only as a sentence of a longer text.
        self.excerpts = set(chain(*sentences)).difference(*corrections)
        self.set_aside = 0  # The training pairs that `batches` has left out, for going against the glossary.

    def units(self) -> Iterator[Unit]:
        """Those that no later layer corrects, whether or not they are true to the glossary."""
        return chain(self._uncorrected(), *self._corrections)

    def batches(self) -> Iterator[tuple[int, list[Unit]]]:
        """Each with the number of its layer."""
        self.set_aside = 0
        for batch in batched(self._uncorrected(), _BATCH):
            kept = _true_to(self._glossary, batch, self._splitter) if self._glossary else batch
            self.set_aside += len(batch) - len(kept)
            self.excerpts.difference_update(kept)
            yield 0, kept
        yield from enumerate(self._corrections, 1)

    def _uncorrected(self) -> Iterator[Unit]:
        return (unit for unit in _units(self._trained) if _agrees(unit, self._approved))


class Memory(NamedTuple):
    """The memory's tables."""

    entries: EncryptedTable
    closing_marks: ClosingMarks

    @classmethod
    def of(cls, contents: Contents, splitter: GraphSplitter, target: TextRules) -> "Memory":
        initials = Initials(contents.units(), target)
        # A corpus may not fit in memory. SQLite sorts its keys in a temporary file that has no name.
        with contextlib.closing(sqlite3.connect("")) as database:
            database.execute("CREATE TABLE votes (key, layer, entry)")
            for layer, units in filter(itemgetter(1), contents.batches()):
                candidates = _candidates(units, contents.excerpts, splitter, initials)
                rows = ((key, layer, _BETWEEN.join(entry)) for key, entry in candidates)
                database.executemany("INSERT INTO votes VALUES (?, ?, ?)", rows)
            by_key = groupby(database.execute("SELECT * FROM votes ORDER BY key, rowid"), itemgetter(0))
            entries = EncryptedTable.of((key, _winner(list(votes))) for key, votes in by_key)
        return cls(entries, ClosingMarks.of(batched(contents.units(), _BATCH)))


def _units(pairs: Iterable[ApprovedPair]) -> Iterator[Unit]:
    return (unit for pair in pairs if (unit := Unit(*pair)).source.strip() and unit.target.strip())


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


def _without_corrected(layers: Sequence[list[Unit]]) -> tuple[list[list[Unit]], _Approved]:
    """Drops each pair that a later layer corrects, or it would live on under its looser keys."""
    later: _Approved = {}
    kept: list[list[Unit]] = []
    for layer in reversed(layers):
        kept.insert(0, [unit for unit in layer if _agrees(unit, later)])
        in_layer = defaultdict(set)
        for unit in kept[0]:
            in_layer[unit.context, unit.source.strip()].add(unit.target.strip())
        later = in_layer | later
    return kept, later


def _agrees(unit: Unit, approved: _Approved) -> bool:
    targets = approved.get((unit.context, unit.source.strip()))
    return not targets or unit.target.strip() in targets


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


def _winner(votes: list[tuple[bytes, int, bytes]]) -> bytes:
    """Of the last layer's translations the most frequent wins, and of equals the last."""
    *others, (_, last_layer, last) = votes
    if not others:
        return last
    rivals = [MemoryEntry(*entry.split(_BETWEEN)) for _, layer, entry in votes if layer == last_layer]
    counts = Counter(entry.translation for entry in rivals)
    best = max(reversed(rivals), key=lambda entry: counts[entry.translation])
    return _BETWEEN.join(best._replace(has_rivals=b"1" * (len(counts) > 1)))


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
