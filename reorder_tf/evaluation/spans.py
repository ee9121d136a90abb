"""How many of the source's protected spans a translation keeps."""

from collections import Counter
from collections.abc import Sequence

import re2


def spans_kept(sources: Sequence[str], translations: Sequence[str], pattern: str) -> dict[str, int]:
    """The matches of `pattern` in all sources, and those of them that stand in their translation."""
    find = re2.compile(pattern).finditer
    counts = [
        (count, min(count, translation.count(span)))
        for source, translation in zip(sources, translations, strict=True)
        for span, count in Counter(found[0] for found in find(source)).items()
    ]
    return {"total": sum(total for total, _ in counts), "kept": sum(kept for _, kept in counts)}
