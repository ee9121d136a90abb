"""Ways not to hold a whole corpus: evenly spread samples, and streams that are read in parts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

Item = TypeVar("Item")
_GOLDEN = 0.6180339887498949


def spread(items: Iterable[Item], total: int, cap: int) -> Iterator[Item]:
    """Yields about `cap` of `total` items. The gaps are even but not periodic, so every fold gets some."""
    return (item for number, item in enumerate(items) if number * _GOLDEN % 1 * total < cap)


def spread_sample(items: Iterable[Item], total: int, cap: int) -> list[Item]:
    """Like `spread`, but returns a list of at most `cap` items."""
    return list(spread(items, total, cap))[:cap]


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items. The last may be shorter."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@dataclass(frozen=True)
class Stream(Generic[Item]):
    """Items that are `read` anew for each pass over them."""

    read: Callable[[], Iterator[Item]]

    def __iter__(self) -> Iterator[Item]:
        return self.read()
