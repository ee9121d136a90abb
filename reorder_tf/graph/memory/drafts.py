"""Makes a draft for a text that differs from an approved source in its slots, case or closing punctuation.

A slot is a protected span or a number. A template is a translation with a hole for each slot of its source:
the slot's number, between two bytes 0xFF.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import re2
import regex
import tensorflow as tf

from reorder_tf.graph.additions import Unit
from reorder_tf.graph.memory.matching import CAPITALISED, CAPITALS, CLOSING, LOWER_CASE, Query, closing_of
from reorder_tf.graph.ops import flat, numbers, text
from reorder_tf.graph.ops.hashing import HashedRows
from reorder_tf.graph.ops.text import in_capitals, matches
from reorder_tf.text import spans
from reorder_tf.text.numbers import NUMBER, to_ascii_digits
from reorder_tf.text.rules import TextRules, rewriter

_is_ordered = re2.compile(spans.ORDERED.encode()).fullmatch
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_INNER_WORD = regex.compile(r"(?<=[\p{L}\p{M},] )[\p{L}\p{M}]+")


class Template(NamedTuple):
    text: bytes
    swaps: bool = False  # Whether it changes the order of its slots.


class _Part(NamedTuple):
    written: bytes
    value: bytes  # The same for a number in any digits and with any separators.


def templates_of(sources: Query, targets: tf.Tensor, slot: str) -> dict[int, Template | None]:
    """The template of each pair whose source has a slot, by the pair's number. None if it cannot have one."""
    cut, _ = text.around(targets, slot)
    parts = _grouped(cut.parts, cut.owner)
    return {
        pair: _template(slots, parts[pair]) for pair, slots in _grouped(sources.slots, sources.owner).items()
    }


def filled(templates: tf.Tensor, query: Query, source: TextRules, target: TextRules) -> tf.Tensor:
    """[texts]: `templates` with the slots of `query` in their holes.

    A hole with a leading 0 keeps a number's separators, as the approved text did.
    """
    parts, owner, place = flat.split(templates, flat.APART)
    at = flat.places_of(place % 2 == 1)
    holes = tf.gather(parts, at)
    first = tf.searchsorted(query.owner, tf.gather(owner, at))
    slots = tf.gather(query.slots, first + tf.strings.to_number(holes, tf.int32))
    amounts = numbers.is_amount(slots, source) & ~matches(holes, "0.+")
    slots = tf.where(matches(slots, NUMBER), numbers.in_target_form(slots, amounts, source, target), slots)
    return flat.join(tf.tensor_scatter_nd_update(parts, at[:, None], slots), owner, tf.size(templates))


def is_filled_by_position(query: Query) -> tf.Tensor:
    """[texts]: whether it has several placeholders such as `%s`, which no template may swap."""
    ordered = matches(query.slots, spans.ORDERED) & ~matches(query.slots, "(?s)<.*")
    return flat.count(ordered, query.owner, tf.size(query.casing)) > 1


def _grouped(parts: tf.Tensor, owner: tf.Tensor) -> dict[int, list[_Part]]:
    digits = text.rewrite(parts, (*to_ascii_digits(), (r"[.,٫٬'’\p{Zs}]", ""), ("٪", "%")))
    values = tf.where(matches(parts, NUMBER), digits, parts)
    grouped = defaultdict(list)
    for pair, *part in zip(*(column.numpy().tolist() for column in (owner, parts, values)), strict=True):
        grouped[pair].append(_Part(*part))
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


class Initials:
    """Learns from the memory's translations which words keep their capital inside a sentence."""

    def __init__(self, units: Iterable[Unit], target: TextRules) -> None:
        self._lower, self._upper = rewriter(target.lower), rewriter(target.upper)
        self._uses = Counter(word for unit in units for word in _INNER_WORD.findall(unit.target))

    def in_other_case(self, translation: str, casing: str) -> str:
        """The first letter of `translation` once its source, of this `casing`, changes its first letter.

        It is "" where the letter must stay as it is.
        """
        if not (word := _WORD.match(translation)):
            return ""
        if casing == LOWER_CASE:
            return self._upper(word[0][0]).title() if word[0].islower() else ""
        lower = self._lower(word[0][0]).lower()
        return lower if self._uses[lower + word[0][1:]] > self._uses[word[0]] else ""


class ClosingMarks(NamedTuple):
    """The mark that the memory's translations mostly close with, for each mark that closes a source."""

    rows: HashedRows
    marks: tf.Tensor  # [rows + 1]

    @classmethod
    def of(cls, batches: Iterable[Sequence[Unit]]) -> "ClosingMarks":
        seen: Counter[tuple[str, bytes]] = Counter()
        for units in batches:
            sources, targets = (
                closing_of(tf.constant([unit[side].strip() for unit in units])).numpy() for side in (0, 1)
            )
            seen.update(zip((mark.decode().strip() for mark in sources), targets, strict=True))
        marks = {asked: mark for (asked, mark), _ in reversed(seen.most_common()) if asked and mark}
        return cls(HashedRows.of(list(marks)), tf.constant([b"", *marks.values()]))

    def closed_as(self, masked: tf.Tensor, asked: tf.Tensor, approved: tf.Tensor) -> tf.Tensor:
        """[texts]: drafts with the closing mark that was `asked` for, in place of the `approved` source's."""
        # A mark that the source lacks is an abbreviation's, and an inverted mark has a partner.
        is_bound = ((approved == "") & (closing_of(masked) != "")) | matches(masked, "(?s).*[¿¡].*")
        row = self.rows.lookup(asked)
        mark = tf.where(row > 0, tf.gather(self.marks, row), asked)
        closed = tf.strings.regex_replace(masked, CLOSING, "") + mark
        return tf.where((asked != approved) & ~is_bound, closed, masked)


def cased_as(
    masked: tf.Tensor, asked: tf.Tensor, approved: tf.Tensor, other_initial: tf.Tensor, target: TextRules
) -> tf.Tensor:
    """[texts]: drafts in the casing that was `asked` for, in place of the `approved` source's."""
    flips = ((approved == CAPITALISED) & (asked == LOWER_CASE)) | (
        (approved == LOWER_CASE) & (asked == CAPITALISED)
    )
    flips &= (other_initial != "") & matches(masked, r"(?s)\pL.*")
    masked = tf.where(flips, other_initial + tf.strings.regex_replace(masked, r"^\pL", ""), masked)
    return tf.where((asked == CAPITALS) & (approved != CAPITALS), in_capitals(masked, target), masked)
