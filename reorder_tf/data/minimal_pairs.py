"""A negated form of a pair. Trained on both, the network cannot take the usual sentence for the given one."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reorder_tf.data.edits import Habit, tokens_of
from reorder_tf.data.negation import Negation, usual
from reorder_tf.data.records import TrainingPair

_LONGEST = 14  # Words. In a longer sentence, the two sides would often negate different things.
_LEAST_SOURCE_SCORE, _LEAST_TARGET_SCORE = 2.0, 0.0  # In log odds.
_COMMON = 150  # A word that is used more often is negated ever more seldom, to leave room for the others.


class Place(NamedTuple):
    score: float
    at: int
    habit: Habit


def negated(pair: TrainingPair, negation: Negation) -> TrainingPair | None:
    """None if it has no sure place for a negation. Without links, the sides' places may not correspond."""
    source = _best(negation.source, pair.source)
    if not source or is_negated(negation.target, pair.target):
        return None
    uses = source.habit.inventory.uses["".join(tokens_of(pair.source[source.at : source.at + 1]))]
    if random.Random(f"negated {pair.number}").random() ** 2 * uses > _COMMON:
        return None
    near = {j for i, j in pair.links if abs(i - source.at) <= 1} if pair.links else range(len(pair.target))
    fitting = [
        place
        for place in _places(negation.target, pair.target, _LEAST_TARGET_SCORE)
        if place.at in near or (place.habit.edit.kind == "word" and place.at - 1 in near)
    ]
    return _edited(pair, source, max(fitting, key=_rank)) if fitting else None


def negated_source(words: Sequence[str], negation: Negation) -> list[str] | None:
    place = _best(negation.source, words)
    return place.habit.applied(words, place.at) if place else None


def is_negated(habits: Sequence[Habit], words: Sequence[str]) -> bool:
    """`habits` are one side of a `Negation`."""
    held = {edit for edit, _ in habits[0].inventory.edits_in(tokens_of(words))}
    return any(habit.edit in held for habit in habits)


def _best(habits: Sequence[Habit], words: Sequence[str]) -> Place | None:
    if len(words) > _LONGEST or is_negated(habits, words):
        return None
    return max(_places(habits, words, _LEAST_SOURCE_SCORE), key=_rank, default=None)


def _places(habits: Sequence[Habit], words: Sequence[str], least: float) -> Iterator[Place]:
    tokens, total = tokens_of(words), sum(habit.uses for habit in habits)
    for habit in usual(habits):
        prior, scores = math.log(habit.uses / total), habit.scores(tokens).items()
        yield from (Place(prior + score, at, habit) for at, score in scores if prior + score >= least)


def _rank(place: Place) -> tuple[float, int]:
    return place.score, place.at


def _edited(pair: TrainingPair, source: Place, target: Place) -> TrainingPair:
    def moved(at: int, place: Place) -> int:
        return at + (place.habit.edit.kind == "word" and at >= place.at)

    links = {(source.at, target.at), *((moved(i, source), moved(j, target)) for i, j in pair.links)}
    orders = [[moved(at, source) for at in order] for order in pair.orders]
    if source.habit.edit.kind == "word":
        for order in orders:
            order.insert(order.index(source.at - 1) + 1 if source.at else 0, source.at)
    words = source.habit.applied(pair.source, source.at), target.habit.applied(pair.target, target.at)
    return TrainingPair(pair.number, *words, sorted(links), orders, pair.encoded)
