"""Links from the similarity of word vectors (Jalili Sabet et al. 2020), with an aligner's as a vote."""

import numpy as np

# Chosen on the dev part of XL-WA's English-Hungarian.
_VOTE, _SHARPNESS, _LEAST_SHARE = 0.03, 20, 0.05


def cosines(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """[source word, target word]. A word whose vector is zero has 0 with all."""
    source, target = (
        side / np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-9) for side in (source, target)
    )
    return source @ target.T


def guided(directions: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """New `directions`: each word takes its best match, if it is also a fair one for that match.

    A word that the encoder did not read, and so has no `similarity`, keeps its links.
    """
    weights = np.exp(_SHARPNESS * (similarity + _VOTE * directions.sum(0)))
    chosen = [
        (weights == weights.max(axis, keepdims=True))
        & (weights > _LEAST_SHARE * weights.sum(1 - axis, keepdims=True))
        for axis in (0, 1)
    ]
    return np.where(similarity == 0, directions, chosen)
