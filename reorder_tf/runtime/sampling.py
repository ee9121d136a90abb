"""Evenly spread samples, for the models that do not need a whole corpus."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
_GOLDEN = 0.6180339887498949


def spread(items: Iterable[Item], total: int, cap: int) -> Iterator[Item]:
    """Yields about `cap` of `total` items. The gaps are even but not periodic, so every fold gets some."""
    return (item for number, item in enumerate(items) if number * _GOLDEN % 1 * total < cap)


def spread_sample(items: Iterable[Item], total: int, cap: int) -> list[Item]:
    """Like `spread`, but returns a list of at most `cap` items."""
    return list(spread(items, total, cap))[:cap]
