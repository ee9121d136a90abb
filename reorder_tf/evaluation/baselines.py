"""What can be had without a model. One that does no better has learnt nothing useful."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process

from reorder_tf.runtime.progress import progress

_ROWS = 100  # Sources that are compared with the whole corpus at once.


def nearest_translations(sources: Sequence[str], pairs: Sequence[tuple[str, str]]) -> list[str]:
    """For each source, the translation of the pair whose source is most like it."""
    known = [source for source, _ in pairs]
    return [
        pairs[nearest][1]
        for start in progress(range(0, len(sources), _ROWS), "Finding the nearest sentences", "batches")
        for nearest in process.cdist(
            sources[start : start + _ROWS], known, scorer=fuzz.ratio, processor=str.lower, workers=-1
        ).argmax(1)
    ]
