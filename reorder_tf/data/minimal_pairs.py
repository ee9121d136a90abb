"""A negated form of a pair. Trained on both, the network cannot take the usual sentence for the given one."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reorder_tf.data.records import TrainingPair
from reorder_tf.lexicon.edits import PlacedEdit
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.negators import tokens_of
from reorder_tf.lexicon.word_table import SOURCE, TARGET

_LONGEST = 14  # Words. In a longer sentence, the two sides would often negate different things.
_LEAST_SCORES = 2.0, 0.0  # Of a place in the source and in the target, in log odds.
_COMMON = 150  # A word that is used more often is negated ever more seldom, to leave room for the others.


class _Change(NamedTuple):
    """One way to negate one sentence."""

    score: float
    at: int
    edit: PlacedEdit

    @property
    def inserts(self) -> bool:
        return self.edit.edit.kind == "word"

    def moved(self, at: int) -> int:
        """Where the word at that place stands afterwards."""
        return at + (self.inserts and at >= self.at)


def negated(pair: TrainingPair, lexicon: Lexicon) -> TrainingPair | None:
    """None if it has no sure place for a negation. Without links, the sides' places may not correspond."""
    source = _best_in_source(pair.source, lexicon)
    if not source:
        return None
    uses = lexicon.words.uses[SOURCE].get("".join(tokens_of(pair.source[source.at : source.at + 1])), 0)
    if random.Random(f"negated {pair.number}").random() ** 2 * uses > _COMMON:
        return None
    near = {j for i, j in pair.links if abs(i - source.at) <= 1} if pair.links else range(len(pair.target))
    changes = _changes(pair.target, TARGET, lexicon)
    fitting = [
        change for change in changes if change.at in near or (change.inserts and change.at - 1 in near)
    ]
    if not (target := max(fitting, key=_rank, default=None)):
        return None
    sources, targets = (
        _applied(source, pair.source, SOURCE, lexicon),
        _applied(target, pair.target, TARGET, lexicon),
    )
    if not (sources and targets):
        return None
    links = {(source.at, target.at), *((source.moved(i), target.moved(j)) for i, j in pair.links)}
    orders = [list(map(source.moved, order)) for order in pair.orders]
    if source.inserts:
        for order in orders:
            order.insert(order.index(source.at - 1) + 1 if source.at else 0, source.at)
    return TrainingPair(pair.number, sources, targets, sorted(links), orders, pair.encoded)


def negated_source(words: Sequence[str], lexicon: Lexicon) -> list[str] | None:
    """A source sentence's negation, or None if it has no sure place for one."""
    change = _best_in_source(words, lexicon)
    return _applied(change, words, SOURCE, lexicon) if change else None


def _best_in_source(words: Sequence[str], lexicon: Lexicon) -> _Change | None:
    return max(_changes(words, SOURCE, lexicon), key=_rank, default=None) if len(words) <= _LONGEST else None


def _changes(words: Sequence[str], side: int, lexicon: Lexicon) -> Iterator[_Change]:
    """There are none for a sentence that is negated already."""
    tokens, edits = tokens_of(words), lexicon.edits[side]
    if not edits or lexicon.negators[side].negates(tokens):
        return
    for edit in edits:
        prior = math.log(edit.uses / sum(other.uses for other in edits))
        for at, score in edit.scores(tokens).items():
            if prior + score >= _LEAST_SCORES[side]:
                yield _Change(prior + score, at, edit)


def _applied(change: _Change, words: Sequence[str], side: int, lexicon: Lexicon) -> list[str] | None:
    """None if the result has no negator, as when an affix has landed on a word that cannot take it."""
    edited = change.edit.applied(words, change.at, lexicon.words.written[side])
    return edited if lexicon.negators[side].negates(tokens_of(edited)) else None


def _rank(change: _Change) -> tuple[float, int]:
    return change.score, change.at
