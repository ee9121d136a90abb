"""What the memory stores under each key."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from reorder_tf.graph.additions import Unit
from reorder_tf.graph.memory import matching
from reorder_tf.graph.memory.adapting import Adapter
from reorder_tf.graph.memory.templates import templates_of
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.text import GraphSplitter

_BETWEEN = b"\xfe"  # No UTF-8 holds this byte.


class Entry(NamedTuple):
    """Bytes when it is stored, and [texts] in the graph. A flag is true unless it is empty."""

    translation: Any = b""  # Or a template.
    casing: Any = b""  # The source's.
    closing: Any = b""  # The source's.
    other_initial: Any = b""  # Its first letter, if the source's changes case. Empty where that is unsafe.
    swaps: Any = b""
    has_rivals: Any = b""

    @classmethod
    def parsed(cls, stored: tf.Tensor) -> "Entry":
        whole = tf.where(stored == "", _BETWEEN.join(cls()), stored)
        return cls(*tf.unstack(tf.reshape(flat.split(whole, _BETWEEN).parts, (-1, len(cls._fields))), axis=1))


def entries_of(units: Sequence[Unit], splitter: GraphSplitter, adapter: Adapter) -> dict[bytes, bytes]:
    """Of several translations the most frequent wins, and of equals the last."""
    votes: defaultdict[bytes, list[Entry]] = defaultdict(list)
    for key, entry in _candidates(units, splitter, adapter):
        votes[key].append(entry)
    return {key: _BETWEEN.join(_winner(rivals)) for key, rivals in votes.items()}


def _winner(rivals: list[Entry]) -> Entry:
    if len(rivals) == 1:
        return rivals[0]
    counts = Counter(entry.translation for entry in rivals)
    best = max(reversed(rivals), key=lambda entry: counts[entry.translation])
    return best._replace(has_rivals=b"1" * (len(counts) > 1))


def _candidates(
    units: Sequence[Unit], splitter: GraphSplitter, adapter: Adapter
) -> Iterator[tuple[bytes, Entry]]:
    sources, _, contexts = zip(*units, strict=True)
    targets = [unit.target.strip() for unit in units]
    query = matching.query_of(tf.constant(sources), tf.constant(contexts), splitter)
    templates = templates_of(query, tf.constant(targets), matching.slot_pattern(splitter))
    columns = (part.numpy().tolist() for part in (query.keys, query.has_words, query.casing, query.closing))
    for number, (keys, has_words, casing, closing) in enumerate(zip(*columns, strict=True)):
        initial = adapter.other_initial(targets[number], casing.decode())
        entry = Entry(units[number].target.encode(), casing, closing, initial.encode())
        yield from ((keys[level], entry) for level in (matching.EXACT, matching.ANY_CONTEXT))
        if not has_words:
            continue
        entry = entry._replace(translation=targets[number].encode())
        yield from ((keys[level], entry) for level in (matching.ANY_SPACING, matching.ANY_CASE))
        if template := templates.get(number):
            entry = entry._replace(translation=template.text, swaps=b"1" * template.swaps)
            yield from ((keys[level], entry) for level in (matching.ANY_SLOTS, matching.ANY_SLOTS_AND_CASE))
        if number in templates:
            yield keys[matching.SIMILAR], Entry()
