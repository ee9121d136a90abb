"""Maximises a function of a few weights, which need not be smooth."""

from collections.abc import Callable

import numpy as np

_LAST_STEP = 0.05  # As a share of the first.


def climb(
    score: Callable[[np.ndarray], float], weights: np.ndarray, reach: np.ndarray, steps: int
) -> np.ndarray:
    """Takes each random step that gains. The first are about `reach` long, and they shrink."""
    random, best = np.random.default_rng(0), score(weights)
    for share in np.geomspace(1, _LAST_STEP, steps):
        moved = weights + share * reach * random.standard_normal(len(weights))
        if (found := score(moved)) > best:
            weights, best = moved, found
    return weights
