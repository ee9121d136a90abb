"""Finds how a corpus negates, with no list of words.

Negation is a word or an affix that a sentence can do without, that goes with all sorts of words, and that is
nearly always translated, but in more than one way. The edit that is most like that is taken for it. In a
corpus with few negations it may be another, such as "very".
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reorder_tf.data.edits import Edit, Habit, Side
from reorder_tf.runtime.sampling import spread_sample

WordPair = tuple[Sequence[str], Sequence[str]]
_SAMPLE = 20_000
_LEAST_SENTENCES, _LEAST_TOGETHER, _MOST_RENDERINGS = 15, 3, 12
_LEAST_FIT, _LEAST_RENDERING_FIT = 0.25, -0.6  # Of `Side.fit_without`.
_LEAST_VARIETY = 4  # Of `Side.variety`.
_LEAST_PRECISION = 0.15  # Of the sentences with a rendering, the share whose other side has the edit.
_LEAST_LIFT = 2.5  # And that share, over what chance would give.
_LEAST_ASSOCIATION = 0.1  # Of an edit and all its renderings: the product of precision and recall.


class Negation(NamedTuple):
    """Each side's ways, the commonest first."""

    source: list[Habit]
    target: list[Habit]


class _Candidate(NamedTuple):
    likeness: float
    edit: Edit
    renderings: dict[Edit, set[int]]  # With the sentences that each accounts for.
    side: Side
    other: Side


def find_negation(pairs: Sequence[WordPair]) -> Negation | None:
    """It is looked for on both sides, since it may be plainer on either."""
    pairs = spread_sample(pairs, len(pairs), _SAMPLE)
    source, target = (Side([pair[side] for pair in pairs]) for side in (0, 1))
    candidates = [*_candidates(source, target), *_candidates(target, source)]
    if not candidates:
        return None
    _, edit, renderings, side, other = max(candidates, key=lambda candidate: candidate[:2])
    others = [other.habit(*rendering) for rendering in renderings.items()]
    others.sort(key=lambda habit: -habit.uses)
    # What looks like an affix may be none, so only a usual rendering vouches for it.
    vouching = others if edit.kind == "word" else usual(others)
    own = [side.habit(edit, set().union(*(renderings[habit.edit] for habit in vouching)))]
    return Negation(own, others) if side is source else Negation(others, own)


def usual(habits: Sequence[Habit]) -> list[Habit]:
    """A rarer word mostly takes the place of another, as "no" does that of "a", or is there by chance."""
    return [habit for habit in habits if habit.edit.kind != "word" or 2 * habit.uses >= habits[0].uses]


def _candidates(side: Side, other: Side) -> Iterator[_Candidate]:
    for edit, holders in side.holders.items():
        if len(holders) < _LEAST_SENTENCES or side.fit_without(edit) < _LEAST_FIT:
            continue
        renderings = dict(_renderings(edit, holders, other))
        covered = set().union(*renderings.values())
        shown = set().union(*(other.holders[own] for own in renderings))
        if not covered or len(covered) ** 2 < _LEAST_ASSOCIATION * len(holders) * len(shown):
            continue
        first = next(iter(renderings))
        fit = side.fit_without(edit) if edit.kind == "word" else other.fit_without(first)
        variety = side.variety(edit, covered)
        regularity = 2 * len(renderings[first]) / (len(holders) + len(other.holders[first]) + 1)
        if fit >= _LEAST_FIT and variety >= _LEAST_VARIETY:
            likeness = (fit * variety * len(covered)) ** 0.5 * (1 - regularity)
            yield _Candidate(likeness, edit, renderings, side, other)


def _renderings(edit: Edit, holders: set[int], other: Side) -> Iterator[tuple[Edit, set[int]]]:
    """The edits that account for `holders`, the best first, each with those that no earlier one did."""
    left, precision = set(holders), max(_LEAST_PRECISION, _LEAST_LIFT * len(holders) / len(other.edits))
    together = Counter(own for number in left for own in other.edits[number])
    for _ in range(_MOST_RENDERINGS):
        options = [
            (count**2 / (len(other.holders[own]) + _LEAST_TOGETHER), own)
            for own, count in together.items()
            if count >= _LEAST_TOGETHER
            and count >= precision * len(other.holders[own])
            and "word" in (edit.kind, own.kind)  # Two affixes are agreement, such as a plural's.
            and other.fit_without(own) >= _LEAST_RENDERING_FIT
        ]
        if not options:
            return
        _, best = max(options)
        yield best, (taken := left & other.holders[best])
        left -= taken
        together.subtract(own for number in taken for own in other.edits[number])
