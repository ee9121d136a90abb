"""What can be had without a model. One that does no better has learnt nothing useful."""

import math
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from reorder_tf.runtime.progress import progress

_ROWS = 100  # Sources that are compared with the whole corpus at once.


def nearest_pairs(sources: Sequence[str], pairs: Sequence[tuple[str, str]]) -> list[tuple[str, float]]:
    """For each source, the translation of the pair whose source is most like it, and how like, up to 100."""
    known, nearest = [source for source, _ in pairs], []
    for start in progress(range(0, len(sources), _ROWS), "Finding the nearest sentences", "batches"):
        some = sources[start : start + _ROWS]
        likeness = process.cdist(some, known, scorer=fuzz.ratio, processor=str.lower, workers=-1)
        nearest += [(pairs[row.argmax()][1], float(row.max())) for row in likeness]
    return nearest


def least_familiar(likeness: Sequence[float]) -> list[int]:
    """The quarter of the sentences that are least like the corpus, and so most like new text."""
    return sorted(range(len(likeness)), key=likeness.__getitem__)[: math.ceil(len(likeness) / 4)]
