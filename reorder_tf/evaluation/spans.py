"""How many of the source's protected spans a translation keeps."""

from collections import Counter
from collections.abc import Sequence

import re2

from reorder_tf.text.rules import masked


def spans_kept(sources: Sequence[str], translations: Sequence[str], pattern: str) -> dict[str, int]:
    """The matches of `pattern` in all sources, and those of them that stand in their translation."""
    compiled = re2.compile(pattern)
    counts = [
        (count, min(count, translation.count(span)))
        for source, translation in zip(sources, translations, strict=True)
        for span, count in Counter(masked(source, compiled)[1]).items()
    ]
    return {"total": sum(total for total, _ in counts), "kept": sum(kept for _, kept in counts)}
