"""A template is a translation in which the number of a source slot stands between two bytes 0xFF."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import re2
import tensorflow as tf

from reorder_tf.graph.memory.matching import Query
from reorder_tf.graph.ops import flat, numbers, text
from reorder_tf.graph.ops.text import matches
from reorder_tf.text import spans
from reorder_tf.text.numbers import NUMBER, to_ascii_digits
from reorder_tf.text.rules import TextRules

_is_ordered = re2.compile(spans.ORDERED.encode()).fullmatch


class Template(NamedTuple):
    text: bytes
    swaps: bool = False  # Whether it changes the order of its slots.


class _Part(NamedTuple):
    written: bytes
    value: bytes  # The same for a number in any digits and with any separators.


def templates_of(sources: Query, targets: tf.Tensor, slot: str) -> dict[int, Template | None]:
    """For the pairs whose source has a slot, by their numbers."""
    cut, _ = text.around(targets, slot)
    parts = _grouped(cut.parts, cut.owner)
    return {
        pair: _template(slots, parts[pair]) for pair, slots in _grouped(sources.slots, sources.owner).items()
    }


def filled(templates: tf.Tensor, query: Query, source: TextRules, target: TextRules) -> tf.Tensor:
    """[texts]. A hole written with a leading 0 keeps a number's separators, as the approved text did."""
    parts, owner, place = flat.split(templates, flat.APART)
    at = flat.places_of(place % 2 == 1)
    holes = tf.gather(parts, at)
    first = tf.searchsorted(query.owner, tf.gather(owner, at))
    slots = tf.gather(query.slots, first + tf.strings.to_number(holes, tf.int32))
    amounts = numbers.is_amount(slots, source) & ~matches(holes, "0.+")
    slots = tf.where(matches(slots, NUMBER), numbers.in_target_form(slots, amounts, source, target), slots)
    return flat.join(tf.tensor_scatter_nd_update(parts, at[:, None], slots), owner, tf.size(templates))


def is_filled_by_position(query: Query) -> tf.Tensor:
    """[texts]. Such a text cannot follow a template that swaps its slots."""
    ordered = matches(query.slots, spans.ORDERED) & ~matches(query.slots, "(?s)<.*")
    return flat.count(ordered, query.owner, tf.size(query.casing)) > 1


def _grouped(parts: tf.Tensor, owner: tf.Tensor) -> dict[int, list[_Part]]:
    digits = text.rewrite(parts, (*to_ascii_digits(), (r"[.,٫٬'’\p{Zs}]", ""), ("٪", "%")))
    values = tf.where(matches(parts, NUMBER), digits, parts)
    grouped = defaultdict(list)
    for own, *part in zip(*(column.numpy().tolist() for column in (owner, parts, values)), strict=True):
        grouped[own].append(_Part(*part))
    return grouped


def _template(slots: Sequence[_Part], target: Sequence[_Part]) -> Template | None:
    """`target` is text and slots by turns. None unless it has each of `slots`, and no other syntax."""
    # Nothing tells which of two equal slots went where, unless they keep their order.
    free = [slot.value for slot in slots if not _is_ordered(slot.written)]
    if len(set(free)) < len(free):
        return None
    values = {slot.value for slot in slots}
    unused, parts, order = dict(enumerate(slots)), [], []
    for place, part in enumerate(target):
        if place % 2 and part.value in values:
            aligned = next((at for at, slot in unused.items() if slot.value == part.value), None)
            if aligned is None:
                return None
            as_it_was = unused.pop(aligned).written == part.written and b"." in part.written
            parts.append(flat.APART + b"0" * as_it_was + str(aligned).encode() + flat.APART)
            order.append(aligned)
        elif place % 2 and part.written[:1] in spans.SYNTAX_CHARACTERS.encode():
            return None
        else:
            parts.append(part.written)
    return None if unused else Template(b"".join(parts), order != sorted(order))
