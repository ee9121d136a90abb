"""Capped samples, for the models that do not need a whole corpus."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
_GOLDEN = 0.6180339887498949


def spread(items: Iterable[Item], total: int, cap: int) -> Iterator[Item]:
    """About `cap` of `total` items, in one pass. The gaps are even, with no period for folds to share."""
    return (item for number, item in enumerate(items) if number * _GOLDEN % 1 * total < cap)


def spread_sample(items: Iterable[Item], total: int, cap: int) -> list[Item]:
    return list(spread(items, total, cap))[:cap]
