"""Cuts a long run of words into chunks of bounded length, at punctuation where there is some."""

from collections.abc import Sequence

import regex

PAUSE = r"[,;:.!?،؛؟、。，；：！？…—]+"
_pause = regex.compile(PAUSE)


def stride_and_reach(limit: int) -> tuple[int, int]:
    """A cut is due every `stride` words, and may come up to `reach` words early."""
    return limit - limit // 3, limit // 3


def chunks(tokens: Sequence[str], limit: int) -> list[range]:
    """Each cut depends on its own window alone, so that the graph can make all of them at once."""
    if len(tokens) <= limit:
        return [range(len(tokens))]
    stride, reach = stride_and_reach(limit)
    cuts = [
        next((cut for cut in range(due, due - reach, -1) if _pause.fullmatch(tokens[cut - 1])), due)
        for due in range(stride, len(tokens), stride)
    ]
    return [range(start, stop) for start, stop in zip([0, *cuts], [*cuts, len(tokens)], strict=True)]
