"""Scores every node that a sentence's trees could hold."""

import numpy as np
from numba import njit

from reorder_tf.preorder.features import (
    AT_P,
    AT_Q,
    AT_R,
    HASH_SHIFT,
    INVERTED,
    LEFT_CHILD,
    RIGHT_CHILD,
    SPLIT,
    STATES,
    STRAIGHT,
    WHOLE_SPAN,
    WORD_PAIR,
    Features,
)


@njit(cache=True)
def hash_words(features: Features, ids: np.ndarray) -> np.ndarray:
    """[anchor, position, template]: what the words around a position add to a template's hash."""
    length, atoms = len(ids), features.atoms
    hashes = np.zeros((3, length + 1, len(features.contexts)), np.int32)
    for atom in range(len(atoms)):
        template, anchor, layer, offset = atoms[atom, 0], atoms[atom, 1], atoms[atom, 2], atoms[atom, 3]
        for position in range(length + 1):
            id_ = ids[position + offset, layer] if 0 <= position + offset < length else 0
            hashes[anchor, position, template] ^= ((id_ + 1) * atoms[atom, 4] >> HASH_SHIFT) & features.mask
    return hashes


@njit(inline="always")
def feature_row(geometry: np.ndarray, hashes: np.ndarray, template: int, p: int, r: int, q: int) -> int:
    words = hashes[0, p, template] ^ hashes[1, r, template] ^ hashes[2, q, template]
    return words ^ geometry[r - p, q - r, template]


@njit(cache=True)
def node_scores(features: Features, weights: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """[p, r, q, state, orientation], filled where p < r < q. Integer weights give exact sums."""
    ends = hashes.shape[1]
    starts, geometry = features.starts, features.geometry
    tables = _tables(features, weights, hashes)
    swaps = running_sums(tables[WORD_PAIR, :-1, :-1, 0, INVERTED])
    scores = np.empty((ends, ends, ends, STATES, 2))
    for p in range(ends):
        for r in range(p + 1, ends):
            for q in range(r + 1, ends):
                straight, inverted = 0.0, crossing(swaps, p, r, q)
                for template in range(starts[SPLIT], starts[SPLIT + 1]):
                    row = feature_row(geometry, hashes, template, p, r, q)
                    straight += weights[row, STRAIGHT]
                    inverted += weights[row, INVERTED]
                for state in range(STATES):
                    for turn in range(2):
                        scores[p, r, q, state, turn] = (
                            (inverted if turn else straight)
                            + tables[LEFT_CHILD, p, r, state, turn]
                            + tables[RIGHT_CHILD, r, q, state, turn]
                            + tables[WHOLE_SPAN, p, q, state, turn]
                        )
    return scores


@njit(cache=True)
def _tables(features: Features, weights: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """[group, first, last, state, orientation] for the groups that depend on two positions at most."""
    ends = hashes.shape[1]
    starts, geometry, contexts = features.starts, features.geometry, features.contexts
    tables = np.zeros((WORD_PAIR + 1, ends, ends, STATES, 2))
    for group in (AT_P, AT_R, AT_Q, LEFT_CHILD, RIGHT_CHILD, WHOLE_SPAN, WORD_PAIR):
        single = group <= AT_Q
        for first in range(ends):
            for last in range(first, first + 1) if single else range(first + 1, ends):
                middle = first if group == RIGHT_CHILD else last
                straight = inverted = 0.0
                for template in range(starts[group], starts[group + 1]):
                    row = feature_row(geometry, hashes, template, first, middle, last)
                    if contexts[template, 1]:
                        for state in range(STATES):
                            own = row ^ contexts[template, state]
                            tables[group, first, last, state, STRAIGHT] += weights[own, STRAIGHT]
                            tables[group, first, last, state, INVERTED] += weights[own, INVERTED]
                    else:
                        straight += weights[row, STRAIGHT]
                        inverted += weights[row, INVERTED]
                for state in range(STATES):
                    tables[group, first, last, state, STRAIGHT] += straight
                    tables[group, first, last, state, INVERTED] += inverted
    # Each single position rides in the table of a pair that holds it.
    for first in range(ends):
        for last in range(first + 1, ends):
            for state in range(STATES):
                for turn in range(2):
                    tables[LEFT_CHILD, first, last, state, turn] += tables[AT_P, first, first, state, turn]
                    tables[RIGHT_CHILD, first, last, state, turn] += tables[AT_R, first, first, state, turn]
                    tables[WHOLE_SPAN, first, last, state, turn] += tables[AT_Q, last, last, state, turn]
    return tables


@njit(cache=True)
def running_sums(pairs: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(pairs) + 1, len(pairs) + 1))
    for i in range(len(pairs)):
        for j in range(len(pairs)):
            sums[i + 1, j + 1] = pairs[i, j] + sums[i, j + 1] + sums[i + 1, j] - sums[i, j]
    return sums


@njit(inline="always")
def crossing(sums: np.ndarray, p: int, r: int, q: int) -> float:
    """The total over word pairs with one word in [p, r) and the other in [r, q)."""
    return sums[r, q] - sums[p, q] - sums[r, r] + sums[p, r]
