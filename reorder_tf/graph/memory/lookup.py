"""Approved translations, found by a sentence's exact text or by its text without numbers and placeholders."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.graph.additions import Additions, TextPair
from reorder_tf.graph.ops import flat, numbers, text
from reorder_tf.graph.ops.text import GraphSplitter, matches
from reorder_tf.graph.source.glossary import GraphGlossary
from reorder_tf.graph.source.reading import words_of
from reorder_tf.text import spans
from reorder_tf.text.numbers import NUMBER, to_ascii_digits
from reorder_tf.text.rules import TextRules
from reorder_tf.text.sentences import WHITE

_EDGE = f"[{WHITE}]*"
_SWAPS = b"\xfe"  # Begins a template that changes the order of its slots.
_BUCKETS = 2**63 - 1


class _Slotted(NamedTuple):
    """A slot is a span or a number."""

    exact: tf.Tensor  # [texts] fingerprints
    loose: tf.Tensor  # [texts] the same whatever fills the slots
    slots: tf.Tensor  # [slots]
    owner: tf.Tensor  # [slots]


class GraphMemory(tf.Module):
    """Holds no source text: only sorted fingerprints, and a template for each.

    A template is a translation in which the number of a source slot stands between two bytes 0xFF.
    """

    def __init__(
        self, layers: Sequence[Sequence[TextPair]], splitter: GraphSplitter, target: TextRules
    ) -> None:
        """A later one of the `layers` wins over an earlier one."""
        super().__init__()
        self._splitter, self._target = splitter, target
        self._slot = f"{splitter.span}|{NUMBER}"
        entries: dict[int, bytes] = {}
        for layer in layers:
            entries |= self._entries(layer)
        fingerprints = sorted(entries)
        distinct = {template: number for number, template in enumerate(dict.fromkeys(entries.values()))}
        self._fingerprints = tf.Variable(np.array(fingerprints, np.int64), trainable=False)
        self._numbers = tf.Variable(
            np.array([distinct[entries[key]] for key in fingerprints], np.int32), trainable=False
        )
        self._templates = tf.Variable(list(distinct), trainable=False)

    @classmethod
    def of(
        cls, additions: Additions, splitter: GraphSplitter, target: TextRules, glossary: GraphGlossary | None
    ) -> "GraphMemory | None":
        """None if there is nothing to remember."""
        trained, *corrections = map(_stripped, (additions.trained, *additions.corrections))
        if glossary and trained:
            trained = _true_to(glossary, trained, splitter)
        layers = [layer for layer in (trained, *corrections) if layer]
        return cls(layers, splitter, target) if layers else None

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        """The translation of each of [texts], with the white space at its edges, or nothing."""
        slotted = self._slotted(tf.strings.regex_replace(texts, f"^{_EDGE}|{_EDGE}$", ""))
        exact, loose = self._looked_up(slotted.exact), self._looked_up(slotted.loose)
        count = tf.size(texts)
        # Slots that are filled by position cannot follow a template that swaps them.
        by_position = (
            flat.count(
                matches(slotted.slots, spans.ORDERED) & ~matches(slotted.slots, "(?s)<.*"),
                slotted.owner,
                count,
            )
            > 1
        )
        swaps = tf.strings.substr(loose, 0, 1) == _SWAPS
        loose = tf.where(
            swaps,
            tf.where(
                by_position,
                "",
                tf.strings.substr(loose, tf.cast(swaps, tf.int32), tf.zeros_like(swaps, tf.int32) - 1),
            ),
            loose,
        )
        parts, owner, place = flat.split(tf.where(exact == "", loose, exact), flat.APART)
        holes = flat.places_of(place % 2 == 1)
        slot = tf.searchsorted(slotted.owner, tf.gather(owner, holes)) + tf.strings.to_number(
            tf.gather(parts, holes), tf.int32
        )
        parts = tf.tensor_scatter_nd_update(
            parts, holes[:, None], self._rewritten(tf.gather(slotted.slots, slot), tf.gather(parts, holes))
        )
        found = flat.join(parts, owner, count)
        before, after = (
            tf.strings.regex_replace(texts, f"(?s)^({_EDGE}).*?({_EDGE})$", edge) for edge in (r"\1", r"\2")
        )
        return tf.where(found == "", "", before + found + after)

    def _rewritten(self, slots: tf.Tensor, holes: tf.Tensor) -> tf.Tensor:
        """A hole written with a leading 0 keeps a number's separators, as its approved translation did."""
        source = self._splitter.rules
        amounts = numbers.is_amount(slots, source) & ~matches(holes, "0.+")
        return tf.where(
            matches(slots, NUMBER), numbers.in_target_form(slots, amounts, source, self._target), slots
        )

    def _looked_up(self, fingerprints: tf.Tensor) -> tf.Tensor:
        place = tf.minimum(tf.searchsorted(self._fingerprints, fingerprints), tf.size(self._fingerprints) - 1)
        template = tf.gather(self._templates, tf.gather(self._numbers, place))
        return tf.where(tf.gather(self._fingerprints, place) == fingerprints, template, "")

    def _slotted(self, texts: tf.Tensor) -> _Slotted:
        masked, slots, owner = text.masked(texts, self._slot)
        # Tags are part of the sentence's build, so only the same ones match.
        tags = flat.join(
            tf.where(
                matches(slots, "(?s)<.*"), tf.strings.regex_replace(slots, r"(?s)^(</?[^\s/>]*).*", r"\1"), ""
            ),
            owner,
            tf.size(texts),
        )
        exact, loose = (
            tf.strings.to_hash_bucket_fast(key, _BUCKETS)
            for key in (texts, self._splitter.clean(masked) + flat.APART + tags)
        )
        return _Slotted(exact, loose, slots, owner)

    def _entries(self, pairs: Sequence[TextPair]) -> dict[int, bytes]:
        """Of several translations the most frequent wins, and of equals the last."""
        sources, targets = (tf.constant(side) for side in zip(*pairs, strict=True))
        slotted = self._slotted(sources)
        cut, _ = text.around(targets, self._slot)
        slots = _grouped(slotted.slots, slotted.owner)
        parts = _grouped(cut.parts, cut.owner)
        votes: defaultdict[int, Counter[bytes]] = defaultdict(Counter)
        fingerprints = zip(slotted.exact.numpy().tolist(), slotted.loose.numpy().tolist(), strict=True)
        for number, (exact, loose) in enumerate(fingerprints):
            votes[exact][pairs[number][1].encode()] += 1
            if template := _template(slots.get(number, []), parts[number]):
                votes[loose][template] += 1
        return {key: max(reversed(counts), key=counts.__getitem__) for key, counts in votes.items()}


class _Part(NamedTuple):
    written: bytes
    value: bytes  # The same for a number in any digits and with any separators.


def _grouped(parts: tf.Tensor, owner: tf.Tensor) -> dict[int, list[_Part]]:
    digits = text.rewrite(parts, (*to_ascii_digits(), (r"[.,٫٬'’\p{Zs}]", ""), ("٪", "%")))
    values = tf.where(matches(parts, NUMBER), digits, parts)
    grouped = defaultdict(list)
    for own, *part in zip(
        owner.numpy().tolist(), parts.numpy().tolist(), values.numpy().tolist(), strict=True
    ):
        grouped[own].append(_Part(*part))
    return grouped


def _template(slots: Sequence[_Part], target: Sequence[_Part]) -> bytes | None:
    """`target` is text and slots by turns. None unless it has each of `slots`, and no other syntax."""
    unused, parts, order = dict(enumerate(slots)), [], []
    for place, part in enumerate(target):
        aligned = (
            next((at for at, slot in unused.items() if slot.value == part.value), None) if place % 2 else None
        )
        if aligned is not None:
            as_it_was = unused.pop(aligned).written == part.written and b"." in part.written
            parts.append(flat.APART + b"0" * as_it_was + str(aligned).encode() + flat.APART)
            order.append(aligned)
        elif place % 2 and (
            part.written[:1] in spans.SYNTAX_CHARACTERS.encode()
            or part.value in [slot.value for slot in slots]
        ):
            return None
        else:
            parts.append(part.written)
    return None if unused else _SWAPS * (order != sorted(order)) + b"".join(parts)


def _stripped(pairs: Iterable[TextPair]) -> list[TextPair]:
    return [(source.strip(), target.strip()) for source, target in pairs if source.strip() and target.strip()]


def _true_to(glossary: GraphGlossary, pairs: Sequence[TextPair], splitter: GraphSplitter) -> list[TextPair]:
    """The pairs whose translation holds every term that their source calls for."""
    masked, found, _ = text.masked(tf.constant([source for source, _ in pairs]), splitter.span)
    words = words_of(masked, found, splitter, glossary.whole)
    terms = glossary(words)
    called_for = (
        tf.boolean_mask(part, terms.begins).numpy().tolist() for part in (words.segment, terms.translation)
    )
    untrue = {
        number
        for number, term in zip(*called_for, strict=True)
        if term.decode().casefold() not in pairs[number][1].casefold()
    }
    return [pair for number, pair in enumerate(pairs) if number not in untrue]
