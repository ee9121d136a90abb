"""Finds the best tree: exactly, with a chart, or by Nakagawa's (2015) top-down beam search.

A tree is an array of nodes, parents first. A node is (p, r, q, state, orientation): it splits the words
[p, q) at r. `scores` is what `node_scores` returns.
"""

import numpy as np
from numba import njit

from reorder_tf.preorder.features import INVERTED, ROOT, STATES

BEAM = 20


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
    """The tree with the highest score."""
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


@njit(cache=True)
def search_top_down(scores: np.ndarray, correct: np.ndarray, beam: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the best tree, and the best one made only of `correct[p, r, q, orientation]` nodes.

    When the last correct hypothesis leaves the beam, the search stops and returns both as they stand.
    """
    length = len(scores) - 1
    # A hypothesis is a stack of open spans (p, q, state), and the nodes that it has chosen.
    stacks = np.zeros((1, length, 3), np.int64)
    stacks[0, 0, 1], stacks[0, 0, 2] = length, ROOT
    depths = np.ones(1, np.int64)
    trees = np.zeros((1, length - 1, 5), np.int64)
    totals, sound = np.zeros(1), np.ones(1, np.bool_)
    oracle = 0
    for step in range(length - 1):
        moves, totals, sound = _moves(scores, correct, stacks, depths, totals, sound)
        ranked = np.argsort(-totals, kind="mergesort")
        oracle = int(np.argmax(sound[ranked]))
        kept = ranked[:beam].copy()
        if oracle >= beam:
            kept = np.append(kept, ranked[oracle])
        parents = moves[kept, 0]
        stacks, depths, trees, totals, sound = (
            stacks[parents],
            depths[parents],
            trees[parents],
            totals[kept],
            sound[kept],
        )
        for slot in range(len(kept)):
            depths[slot] = _split(
                stacks[slot], depths[slot], trees[slot, step], moves[kept[slot], 1], moves[kept[slot], 2]
            )
        if oracle >= beam:
            return trees[0, : step + 1], trees[beam, : step + 1]
    return trees[0, : length - 1], trees[oracle, : length - 1]


@njit(cache=True)
def _moves(
    scores: np.ndarray,
    correct: np.ndarray,
    stacks: np.ndarray,
    depths: np.ndarray,
    totals: np.ndarray,
    sound: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every (hypothesis, r, orientation) that splits a top span, with its score and whether it is correct."""
    room = 2 * len(stacks) * len(scores)
    moves, new_totals, new_sound = np.empty((room, 3), np.int64), np.empty(room), np.empty(room, np.bool_)
    count = 0
    for slot in range(len(stacks)):
        p, q, state = stacks[slot, depths[slot] - 1]
        for r in range(p + 1, q):
            for turn in range(2):
                moves[count, 0], moves[count, 1], moves[count, 2] = slot, r, turn
                new_totals[count] = totals[slot] + scores[p, r, q, state, turn]
                new_sound[count] = sound[slot] and correct[p, r, q, turn]
                count += 1
    return moves[:count], new_totals[:count], new_sound[:count]


@njit(cache=True)
def _split(stack: np.ndarray, depth: int, node: np.ndarray, r: int, turn: int) -> int:
    depth -= 1
    p, q, state = stack[depth]
    node[0], node[1], node[2], node[3], node[4] = p, r, q, state, turn
    for start, stop, child in ((p, r, 1 + 2 * turn), (r, q, 2 + 2 * turn)):
        if stop - start > 1:
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = start, stop, child
            depth += 1
    return depth
