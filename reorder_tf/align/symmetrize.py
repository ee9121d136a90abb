"""Joins the links of the two directions."""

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


def symmetrized(forward: np.ndarray, reverse: np.ndarray, how: str) -> Links:
    """Both are boolean [source word, target word] matrices."""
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
