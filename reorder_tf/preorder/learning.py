"""Averaged passive-aggressive learning of BTG weights. A correct tree misplaces the fewest pairs."""

from typing import NamedTuple

import numpy as np
from numba import njit

from reorder_tf.preorder.features import (
    INVERTED,
    ROOT,
    STATES,
    WORD_PAIR,
    Features,
    crossing,
    feature_row,
    hash_words,
    node_scores,
    running_sums,
)
from reorder_tf.preorder.search import (
    BEAM,
    best_tree,
    fill_chart,
    search_top_down,
    tree_positions,
    tree_score,
)

_FORBIDDING = 1e6  # A price on each misplaced pair that no model score outweighs.
_MAX_STEP = 0.003


class Examples(NamedTuple):
    """Sentences, laid end to end."""

    ids: np.ndarray  # [words, layers]
    spans: np.ndarray  # [words, 2] each word's first and last target word, or -1 where it has no link
    starts: np.ndarray  # [sentences + 1]


class Learner:
    """Holds the weights while they are learnt. With `top_down`, it learns as Nakagawa does."""

    def __init__(self, features: Features, top_down: bool) -> None:
        # Given None, Numba does not compile the top-down search.
        self._features, self._beam = features, BEAM if top_down else None
        self._weights = np.zeros((features.mask + 1, 2), np.float32)
        # The sum of each update times its step's number. The average follows from this at the end.
        self._aged = np.zeros(self._weights.size, np.float32)
        self._scratch = np.zeros(self._weights.size, np.int16)
        self._seen = 1

    def learn(self, examples: Examples, visits: np.ndarray) -> None:
        """Takes a step for each sentence whose number is in `visits`. It releases the GIL meanwhile."""
        state = self._weights, self._aged, self._scratch
        _learn(self._features, *state, examples, visits, self._beam, self._seen)
        self._seen += len(visits)

    def averaged(self) -> np.ndarray:
        """The averaged weights as integers. Their sums are exact, so the graph finds the same trees."""
        average = self._weights - self._aged.reshape(-1, 2) / np.float32(self._seen)
        return np.rint(average * (np.iinfo(np.int16).max / (np.abs(average).max() or 1))).astype(np.int16)


@njit(cache=True, nogil=True)
def _learn(
    features: Features,
    weights: np.ndarray,
    aged: np.ndarray,
    scratch: np.ndarray,
    examples: Examples,
    visits: np.ndarray,
    beam: int | None,
    seen: int,
) -> None:
    for turn, sentence in enumerate(visits):
        start, stop = examples.starts[sentence], examples.starts[sentence + 1]
        hashes, spans = hash_words(features, examples.ids[start:stop]), examples.spans[start:stop]
        scores = node_scores(features, weights, hashes)
        if beam is None:
            (wrong, right, shortfall), max_step = _contrast_chart(scores, spans), _MAX_STEP
        else:
            (wrong, right, shortfall), max_step = _contrast_top_down(scores, spans, beam), 1.0
        if shortfall > 0:
            cells, signs = _feature_difference(features, hashes, right, wrong)
            _update(weights, aged, scratch, cells, signs, shortfall, max_step, seen + turn)


@njit(cache=True)
def _mistakes(spans: np.ndarray) -> np.ndarray:
    """[orientation, i, j] is 1 where that orientation misplaces the words i < j."""
    mistakes = np.zeros((2, len(spans), len(spans)))
    for i in range(len(spans)):
        for j in range(i + 1, len(spans)):
            if spans[i, 0] >= 0 and spans[j, 0] >= 0:
                forward = spans[i, 0] <= spans[j, 0] and spans[i, 1] <= spans[j, 1]
                backward = spans[i, 0] >= spans[j, 0] and spans[i, 1] >= spans[j, 1]
                if forward != backward:
                    mistakes[int(forward), i, j] = 1
    return mistakes


@njit(cache=True)
def _add_mistakes(scores: np.ndarray, mistakes: np.ndarray, price: float) -> None:
    ends = len(scores)
    straight, inverted = running_sums(mistakes[0]), running_sums(mistakes[1])
    for p in range(ends):
        for r in range(p + 1, ends):
            for q in range(r + 1, ends):
                costs = price * crossing(straight, p, r, q), price * crossing(inverted, p, r, q)
                for state in range(STATES):
                    scores[p, r, q, state, 0] += costs[0]
                    scores[p, r, q, state, 1] += costs[1]


@njit(cache=True)
def _misplaced(tree: np.ndarray, mistakes: np.ndarray) -> float:
    positions = tree_positions(tree)
    total = 0.0
    for i in range(len(positions)):
        for j in range(i + 1, len(positions)):
            total += mistakes[int(positions[i] > positions[j]), i, j]
    return total


@njit(cache=True)
def _contrast_chart(scores: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Returns the best wrong tree, the best correct one, and how far the correct one falls short.

    It must beat every other tree by the number of pairs that the other misplaces.
    """
    mistakes = _mistakes(spans)
    _add_mistakes(scores, mistakes, 1.0)
    wrong = best_tree(scores)
    if _misplaced(wrong, mistakes) == 0:
        return wrong, wrong, 0.0
    wrong_score = tree_score(scores, wrong)
    _add_mistakes(scores, mistakes, -_FORBIDDING)
    right = best_tree(scores)
    return wrong, right, wrong_score - tree_score(scores, right) - _FORBIDDING * _misplaced(right, mistakes)


@njit(cache=True)
def _contrast_top_down(
    scores: np.ndarray, spans: np.ndarray, beam: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Returns the same as `_contrast_chart`, by Nakagawa's early update."""
    ends = len(scores)
    gains = np.zeros_like(scores)
    _add_mistakes(gains, _mistakes(spans), -1.0)
    best = fill_chart(gains)[0]
    correct = np.zeros((ends, ends, ends, 2), np.bool_)
    for p in range(ends):
        for r in range(p + 1, ends):
            for q in range(r + 1, ends):
                for turn in range(2):
                    reached = gains[p, r, q, ROOT, turn] + best[p, r, ROOT] + best[r, q, ROOT]
                    correct[p, r, q, turn] = reached == best[p, q, ROOT]
    wrong, right = search_top_down(scores, correct, beam)
    if np.array_equal(wrong, right):
        return wrong, right, 0.0
    return wrong, right, tree_score(scores, wrong) - tree_score(scores, right) + np.sqrt(len(wrong))


@njit(cache=True)
def _feature_difference(
    features: Features, hashes: np.ndarray, right: np.ndarray, wrong: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The cells of the flat weight table that fire in one tree (+1) or the other (-1)."""
    starts, geometry, contexts = features.starts, features.geometry, features.contexts
    room = 2 * len(right) * starts[WORD_PAIR] + hashes.shape[1] ** 2 * (starts[-1] - starts[WORD_PAIR])
    cells, signs = np.empty(room, np.int64), np.empty(room, np.int16)
    swapped = np.zeros((hashes.shape[1], hashes.shape[1]), np.int16)
    count = 0
    for tree, other, sign in ((right, wrong, 1), (wrong, right, -1)):
        for node in range(len(tree)):
            if _holds(other, tree[node]):
                continue
            p, r, q, state, turn = tree[node]
            for template in range(starts[WORD_PAIR]):
                cells[count] = (
                    2 * (feature_row(geometry, hashes, template, p, r, q) ^ contexts[template, state]) + turn
                )
                signs[count] = sign
                count += 1
            if turn == INVERTED:
                swapped[p:r, r:q] += sign
    for i, j in np.argwhere(swapped):
        for template in range(starts[WORD_PAIR], starts[-1]):
            cells[count], signs[count] = (
                2 * feature_row(geometry, hashes, template, i, j, j) + INVERTED,
                swapped[i, j],
            )
            count += 1
    return cells[:count], signs[:count]


@njit(cache=True)
def _holds(tree: np.ndarray, node: np.ndarray) -> bool:
    for other in range(len(tree)):
        if tree[other, 1] == node[1]:  # No two nodes of a tree split at the same place.
            return np.array_equal(tree[other], node)
    return False


@njit(cache=True)
def _update(
    weights: np.ndarray,
    aged: np.ndarray,
    scratch: np.ndarray,
    cells: np.ndarray,
    signs: np.ndarray,
    shortfall: float,
    max_step: float,
    seen: int,
) -> None:
    flat = weights.ravel()
    squared_norm = 0
    for entry in range(len(cells)):
        squared_norm += 1 + 2 * signs[entry] * scratch[cells[entry]]
        scratch[cells[entry]] += signs[entry]
    step = min(max_step, shortfall / max(squared_norm, 1))
    for cell in cells:
        flat[cell] += step * scratch[cell]
        aged[cell] += step * scratch[cell] * seen
        scratch[cell] = 0
