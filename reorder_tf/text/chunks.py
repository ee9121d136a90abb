"""Cuts a long run of words into stretches of bounded length, at punctuation where there is some."""

from collections.abc import Sequence

import regex

PAUSE = r"[,;:.!?،؛؟、。，；：！？…—]+"
_pause = regex.compile(PAUSE)


def stride_and_reach(limit: int) -> tuple[int, int]:
    """A cut is due every `stride` words, and may come up to `reach` words early."""
    return limit - limit // 3, limit // 3


def stretches(keys: Sequence[str], limit: int) -> list[range]:
    """Each cut depends on its own window alone, so that the graph can make all of them at once."""
    if len(keys) <= limit:
        return [range(len(keys))]
    stride, reach = stride_and_reach(limit)
    cuts = [
        next((cut for cut in range(due, due - reach, -1) if _pause.fullmatch(keys[cut - 1])), due)
        for due in range(stride, len(keys), stride)
    ]
    return [range(start, stop) for start, stop in zip([0, *cuts], [*cuts, len(keys)], strict=True)]
