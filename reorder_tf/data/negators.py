"""All that negates on each side of a corpus, such as "not", "cannot" and "-n't", as a word's pattern."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import re2

from reorder_tf.data.edits import Tokens
from reorder_tf.data.minimal_pairs import is_negated, negated
from reorder_tf.data.negation import Negation, WordPair, usual
from reorder_tf.data.records import TrainingPair

_SIZES = range(3, 7)  # Of a part of a word, in which a space stands for either edge.
_LEAST_SENTENCES, _MOST_PARTS = 4, 24
_CONCORD = 0.1  # Of the negated pairs.
_NEVER = r"[^\s\S]"


class _Demands(NamedTuple):
    precision: float
    power: int  # Of a part's precision, in its rank.
    share: float  # Of the negated sentences, the least that a part must account for.


# For each side in turn. At first, much that is negated is not yet known to be.
_DEMANDS = _Demands(0.2, 1, 0.02), *[_Demands(0.5, 4, 0.01)] * 3


class Negators(NamedTuple):
    """RE2 patterns, each for a whole token."""

    source: str = _NEVER
    target: str = _NEVER


def with_minimal_pairs(pairs: Sequence[WordPair], negation: Negation) -> list[WordPair]:
    """Some give way to their negated form, so that no word is used more often than before."""
    opposites = (
        negated(TrainingPair(number, *pair, (), ()), negation) if number % 2 else None
        for number, pair in enumerate(pairs)
    )
    return [(own.source, own.target) if own else pair for pair, own in zip(pairs, opposites, strict=True)]


def learn_negators(sides: Sequence[Sequence[Tokens]], negation: Negation) -> Negators:
    """From the sources' tokens and the targets'. Each side in turn tells the other what is negated."""
    parts_of = cache(_parts_of)
    parts = [[frozenset().union(*map(parts_of, tokens)) for tokens in side] for side in sides]
    uses = [Counter(part for own in side for part in own) for side in parts]
    # A word is a surer sign than an affix, and one way than several.
    first = min((0, 1), key=lambda side: (negation[side][0].edit.kind != "word", len(negation[side])))
    negative = [is_negated(usual(negation[first]), tokens) for tokens in sides[first]]
    found: list[list[str]] = [[], []]
    for side, demands in zip((1 - first, first) * 2, _DEMANDS, strict=True):
        found[side] = list(_cover(list(compress(parts[side], negative)), uses[side], demands))
        negative = [not own.isdisjoint(found[side]) for own in parts[side]]
    return Negators(*("|".join(map(_pattern, own)) or _NEVER for own in found))


def has_concord(sides: Sequence[Sequence[Tokens]], negators: Negators) -> bool:
    """Whether the target often answers a negation with more negators, as French does with "ne" and "pas"."""
    counts = (
        [sum(map(is_negator, tokens)) for tokens in side]
        for side, is_negator in zip(sides, map(_matcher, negators), strict=True)
    )
    more = [target > source for source, target in zip(*counts, strict=True) if source]
    return sum(more) > _CONCORD * len(more)


def _matcher(pattern: str) -> Callable[[str], bool]:
    compiled = re2.compile(pattern)
    return cache(lambda token: bool(compiled.fullmatch(token)))


def _parts_of(token: str) -> frozenset[str]:
    word = f" {token} "
    parts = (word[at : at + size] for size in _SIZES for at in range(len(word) - size + 1))
    return frozenset((word, *parts) if token[:1].isalpha() else ())


def _cover(negated: list[frozenset[str]], uses: Counter[str], demands: _Demands) -> Iterator[str]:
    """The parts that account for the `negated` sentences, the best first. `uses` are of all sentences."""
    left = Counter(part for own in negated for part in own)
    least = max(_LEAST_SENTENCES, demands.share * len(negated))
    wrong = {part: uses[part] - count for part, count in left.items() if count >= least}
    for _ in range(_MOST_PARTS):
        options = [
            (left[part] * precision**demands.power, len(part), part)
            for part, others in wrong.items()
            if left[part] >= least
            and (precision := left[part] / (left[part] + others + 1)) >= demands.precision
        ]
        if not options:
            return
        yield (best := max(options)[-1])
        left.subtract(part for own in negated if best in own for part in own)
        negated = [own for own in negated if best not in own]


def _pattern(part: str) -> str:
    return ".*" * (part[0] != " ") + re2.escape(part.strip()) + ".*" * (part[-1] != " ")
