"""Orders from links: the paper's rules (section 3.1), and scores of how well an order follows the links."""

from collections.abc import Iterable, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from reorder_tf.errors import InputError


def heuristic_order(length: int, links: Iterable[Sequence[int]], stable: bool = False) -> list[int]:
    """The order of `length` source words that follows their links.

    Args:
        length: The number of source words.
        links: Pairs of (source word, target word), counted from 0.
        stable: The paper sends a word whose position is taken to the nearest free one, left first, which
            swaps neighbours that share a target word. With this, such words keep their order.

    Returns:
        The `length` word indices in reading sequence.
    """
    targets: list[list[int]] = [[] for _ in range(length)]
    for source, target in sorted({(source, target) for source, target in links}):
        targets[source].append(target)
    wanted = {word: linked[(len(linked) - 1) // 2] for word, linked in enumerate(targets) if linked}
    if not wanted:
        return list(range(length))
    positions = _shared_positions(length, wanted) if stable else _distinct_positions(targets, wanted)
    return sorted(range(length), key=positions.__getitem__)


def _distinct_positions(targets: list[list[int]], wanted: dict[int, int]) -> dict[int, int]:
    """The paper's rules: each word takes the free position nearest to the one that it wants."""
    positions: dict[int, int] = {}
    taken: set[int] = set()

    def place(word: int, position: int) -> None:
        nearby = (position + side * distance for distance in count() for side in (-1, 1))
        positions[word] = next(free for free in nearby if free >= 0 and free not in taken)
        taken.add(positions[word])

    for word in sorted(wanted, key=lambda word: len(targets[word]) > 1):
        place(word, wanted[word])
    for word, linked in enumerate(targets):
        if not linked:
            # The sentence's edges count as words just outside the positions in use.
            before = positions.get(word - 1, -1)
            following = next((later for later in range(word + 1, len(targets)) if later in positions), None)
            after = max(taken) + 1 if following is None else positions[following]
            place(word, max((before + after) // 2, 0))
    return positions


def _shared_positions(length: int, wanted: dict[int, int]) -> dict[int, int]:
    """An unlinked word travels with the linked word before it, or at the start, with the first one."""
    positions = {-1: wanted[min(wanted)]}
    for word in range(length):
        positions[word] = wanted.get(word, positions[word - 1])
    return positions


class OrderScores(NamedTuple):
    """Means over sentences, from 0 to 1. Words without links do not count."""

    tau: float
    fuzzy: float


def parse_order(fields: Sequence[str], where: str) -> list[int]:
    """Reads an order from the fields of a line. `where` names the file and line in errors."""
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
    """The mean Kendall's `tau` and `fuzzy` score of some orders. Both are 1 for the target's order.

    Args:
        orders: For each sentence, its word indices in reading sequence.
        links: For each sentence, its links as (source word, target word). Unlinked words do not count.
    """
    scores = [(kendall_tau(*pair), fuzzy_score(*pair)) for pair in zip(orders, links, strict=True)]
    if not scores:
        raise InputError("There are no orders to score.")
    return OrderScores(*np.mean(scores, axis=0).tolist())
