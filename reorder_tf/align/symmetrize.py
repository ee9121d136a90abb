"""Combines the links that the two directions found, with each other and with an encoder's word vectors."""

import numpy as np
from thot.common import WordAlignmentMatrix

from reorder_tf.align.links import Links

INTERSECTION, GROW_DIAG_FINAL_AND = "intersection", "grow-diag-final-and"
_THOT_NAMES = {
    "union": "union",
    "grow": "grow",
    "grow-diag": "grow_diag",
    "grow-diag-final": "grow_diag_final",
    GROW_DIAG_FINAL_AND: "grow_diag_final_and",
    "och": "och_symmetrize",
}
SYMMETRIZATIONS = ("forward", "reverse", INTERSECTION, *_THOT_NAMES)

# For `guided`. They were chosen on the dev part of XL-WA's English-Hungarian.
_VOTE, _SHARPNESS, _LEAST_SHARE = 0.03, 20, 0.05


def symmetrized(forward: np.ndarray, reverse: np.ndarray, how: str) -> Links:
    """Joins two boolean [source word, target word] matrices into one list of links."""
    if how not in SYMMETRIZATIONS:
        raise ValueError(f"symmetrize must be one of {', '.join(SYMMETRIZATIONS)}, not {how!r}")
    joined = reverse if how == "reverse" else forward
    if how == INTERSECTION:
        joined = forward & reverse
    elif how in _THOT_NAMES and forward.size:
        matrix = _thot_matrix(forward)
        getattr(matrix, _THOT_NAMES[how])(_thot_matrix(reverse))
        joined = matrix.to_numpy()
    return _links(joined)


def _links(linked: np.ndarray) -> Links:
    sources, targets = linked.nonzero()
    return list(zip(sources.tolist(), targets.tolist(), strict=True))


def _thot_matrix(linked: np.ndarray) -> WordAlignmentMatrix:
    matrix = WordAlignmentMatrix(*linked.shape)
    for source, target in _links(linked):
        matrix[source, target] = True
    return matrix


def cosines(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The cosines of two sentences' word vectors, as [source word, target word]. A zero vector gets 0."""
    source, target = (
        side / np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1e-9) for side in (source, target)
    )
    return source @ target.T


def guided(directions: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Links words by `similarity` (Jalili Sabet et al. 2020), with the aligner's `directions` as a vote.

    In each direction a word takes its best match, unless that match has far better candidates. A word that
    the encoder did not read has a similarity of 0, and keeps the aligner's links.
    """
    weights = np.exp(_SHARPNESS * (similarity + _VOTE * directions.sum(0)))
    chosen = [
        (weights == weights.max(axis, keepdims=True))
        & (weights > _LEAST_SHARE * weights.sum(1 - axis, keepdims=True))
        for axis in (0, 1)
    ]
    return np.where(similarity == 0, directions, chosen)
