"""Exact search for the best tree. A tree is an array of nodes (p, r, q, state, orientation), top down."""

import numpy as np
from numba import njit

from reorder_tf.preorder.features import INVERTED, ROOT, STATES


@njit(cache=True)
def fill_chart(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each [p, q, state], the best score and its 2 * r + orientation. Ties go to the first."""
    ends = len(scores)
    best = np.zeros((ends, ends, STATES))
    choices = np.zeros((ends, ends, STATES), np.int64)
    for width in range(2, ends):
        for p in range(ends - width):
            q = p + width
            for state in range(STATES):
                top, choice = -np.inf, 0
                for r in range(p + 1, q):
                    for turn in range(2):
                        score = (
                            scores[p, r, q, state, turn] + best[p, r, 1 + 2 * turn] + best[r, q, 2 + 2 * turn]
                        )
                        if score > top:
                            top, choice = score, 2 * r + turn
                best[p, q, state], choices[p, q, state] = top, choice
    return best, choices


@njit(cache=True)
def best_tree(scores: np.ndarray) -> np.ndarray:
    length = len(scores) - 1
    choices = fill_chart(scores)[1]
    tree = np.zeros((length - 1, 5), np.int64)
    tree[0, 2], tree[0, 3] = length, ROOT
    found = 1
    for node in range(length - 1):
        p, q = tree[node, 0], tree[node, 2]
        r, turn = divmod(choices[p, q, tree[node, 3]], 2)
        tree[node, 1], tree[node, 4] = r, turn
        for start, stop, state in ((p, r, 1 + 2 * turn), (r, q, 2 + 2 * turn)):
            if stop - start > 1:
                tree[found, 0], tree[found, 2], tree[found, 3] = start, stop, state
                found += 1
    return tree


@njit(cache=True)
def tree_score(scores: np.ndarray, tree: np.ndarray) -> float:
    total = 0.0
    for node in range(len(tree)):
        total += scores[tree[node, 0], tree[node, 1], tree[node, 2], tree[node, 3], tree[node, 4]]
    return total


@njit(cache=True)
def tree_positions(tree: np.ndarray) -> np.ndarray:
    """Where each word lands. An inverted node moves each child past the other."""
    positions = np.arange(len(tree) + 1)
    for node in range(len(tree)):
        if tree[node, 4] == INVERTED:
            p, r, q = tree[node, 0], tree[node, 1], tree[node, 2]
            for word in range(p, q):
                positions[word] += q - r if word < r else p - r
    return positions
