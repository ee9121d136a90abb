"""Which approved pairs enter the memory."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import tensorflow as tf

from reorder_tf.graph.additions import Additions, ApprovedPair, Unit
from reorder_tf.graph.ops.text import GraphSplitter
from reorder_tf.graph.source.glossary import GraphGlossary
from reorder_tf.graph.source.reading import words_of
from reorder_tf.text.hints import folded


def layers_of(
    additions: Additions, splitter: GraphSplitter, glossary: GraphGlossary | None
) -> tuple[list[list[Unit]], int]:
    """The layers, of which a later one wins, and how many training pairs the glossary set aside."""
    trained, *corrections = _uncorrected([_units(own) for own in (additions.trained, *additions.corrections)])
    true = _true_to(glossary, trained, splitter) if glossary and trained else trained
    return [layer for layer in (true, *corrections) if layer], len(trained) - len(true)


def _units(pairs: Iterable[ApprovedPair]) -> list[Unit]:
    return [unit for pair in pairs if (unit := Unit(*pair)).source.strip() and unit.target.strip()]


def _uncorrected(layers: Sequence[list[Unit]]) -> list[list[Unit]]:
    """A translation that was corrected must not live on under another of its keys, as a template."""
    later: dict[tuple[str, str], set[str]] = {}
    kept: list[list[Unit]] = []
    for layer in reversed(layers):
        own = defaultdict(set)
        kept.insert(0, [])
        for unit in layer:
            key, target = (unit.context, unit.source.strip()), unit.target.strip()
            if key not in later or target in later[key]:
                own[key].add(target)
                kept[0].append(unit)
        later = own | later
    return kept


def _true_to(glossary: GraphGlossary, units: Sequence[Unit], splitter: GraphSplitter) -> list[Unit]:
    """The pairs whose translation holds the stem of every term that their source calls for."""
    masked, found = splitter.parsed(tf.constant([unit.source for unit in units]))
    words = words_of(masked, found, splitter, glossary.edges)
    terms = glossary(words)
    wanted = tf.where(terms.stem == "", terms.translation, terms.stem)
    called_for = (tf.boolean_mask(part, terms.begins).numpy().tolist() for part in (words.segment, wanted))
    untrue = {
        number
        for number, term in zip(*called_for, strict=True)
        if folded(term.decode()) not in folded(units[number].target)
    }
    return [unit for number, unit in enumerate(units) if number not in untrue]
