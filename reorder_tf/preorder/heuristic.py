"""The paper's rules (section 3.1), which read an order straight off a sentence's links."""

from collections.abc import Iterable, Sequence
from itertools import count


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
    positions = _shared_positions(length, wanted) if stable else _own_positions(targets, wanted)
    return sorted(range(length), key=positions.__getitem__)


def _own_positions(targets: list[list[int]], wanted: dict[int, int]) -> dict[int, int]:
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
