"""Orders: reading them, and measuring how well they follow the links."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reorder_tf.errors import InputError


class OrderScores(NamedTuple):
    """Means over sentences, from 0 to 1. Words without links do not count."""

    tau: float
    fuzzy: float


def parse_order(fields: Sequence[str], where: str) -> list[int]:
    if set(fields) != set(map(str, range(len(fields)))):
        raise InputError(
            f"{where}: an order lists each word's index once, from 0, as in 0 2 1. "
            "Write orders with --output order."
        )
    return list(map(int, fields))


def target_spans(links: Iterable[Sequence[int]]) -> dict[int, tuple[int, int]]:
    """The first and last target word of each source word that has links."""
    spans: dict[int, tuple[int, int]] = {}
    for source, target in links:
        first, last = spans.get(source, (target, target))
        spans[source] = min(first, target), max(last, target)
    return spans


def kendall_tau(order: Sequence[int], links: Iterable[Sequence[int]]) -> float:
    """1 - inverted pairs / pairs. A word belongs before another if its links start and end no later."""
    spans = target_spans(links)
    read = np.array([spans[word] for word in order if word in spans])
    if len(read) < 2:
        return 1.0
    no_later = (read[:, None] <= read[None]).all(-1)
    return 1 - int(np.tril(no_later & ~no_later.T).sum()) / (len(read) * (len(read) - 1) / 2)


def fuzzy_score(order: Sequence[int], links: Iterable[Sequence[int]]) -> float:
    """1 - breaks / (words + 1), where a break parts two words that the target has side by side."""
    spans = target_spans(links)
    ranks = {span: rank for rank, span in enumerate(sorted(set(spans.values())))}
    read = [-1, *(ranks[spans[word]] for word in order if word in spans), len(ranks)]
    return 1 - sum(after - before not in (0, 1) for before, after in pairwise(read)) / (len(read) - 1)


def score_orders(orders: Iterable[Sequence[int]], links: Iterable[Sequence[Sequence[int]]]) -> OrderScores:
    """The mean Kendall's `tau` and `fuzzy` score of some orders. Both are 1 for the target's own order.

    Args:
        orders: For each sentence, its word indices in reading sequence.
        links: For each sentence, its links as (source word, target word). Unlinked words do not count.
    """
    scores = [(kendall_tau(*pair), fuzzy_score(*pair)) for pair in zip(orders, links, strict=True)]
    if not scores:
        raise InputError("There are no orders to score.")
    return OrderScores(*np.mean(scores, axis=0).tolist())
