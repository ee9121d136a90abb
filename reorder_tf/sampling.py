"""Capped samples, for the models that do not need a whole corpus."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def spread_sample(items: Iterable[Item], total: int, cap: int) -> list[Item]:
    """At most `cap` of `total` items, evenly spaced, in one pass."""
    return [item for number, item in enumerate(items) if number * cap % total < cap]
