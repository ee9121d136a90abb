"""Finds the cues of an SRT or WebVTT file, as leniently as players do."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reorder_tf.formats.documents.pieces import ENDS_SENTENCE, Damage

_TIME = r"(?:\d+:)?\d\d?:\d\d?(?:[,.]\d+|:\d{3})?"
_TIMES = re.compile(rf"\s*({_TIME})\s*-->\s*({_TIME})(?!\S)")
_LIKE_TIMES = re.compile(r"(?!NOTE\b).*-->|\s*\d+:\d\d:\d\d[,.]\d")
_NO_CUE = re.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION)\b")
_TAGS = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_ROLLING = 1 / 3  # The least share of cues that repeat a line, in captions that roll.


class Cue(NamedTuple):
    """Its times are in seconds, and its lines are counted from 0."""

    start: float
    end: float
    timing: int  # The line of its times.
    lines: list[int]  # Those of its text, without the blank ones.


def read_cues(lines: Sequence[str], is_vtt: bool) -> list[Cue]:
    """All cues, even those without text. It raises Damage for times that cannot be read."""
    timings = [at for at, line in enumerate(lines) if _LIKE_TIMES.match(line)]
    first = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if not (lines[first].startswith("WEBVTT") if is_vtt else timings and timings[0] <= first + 1):
        beginning = "the word WEBVTT" if is_vtt else "a cue's number, and then its times"
        raise Damage(f"it must begin with {beginning}", first + 1)
    cues = []
    for at, following in pairwise([*timings, len(lines)]):
        if not (times := _TIMES.match(lines[at])):
            example = "00:01:02.000 --> 00:01:04.500".replace(".", "." if is_vtt else ",")
            raise Damage(f"this cue cannot be read. Write its times as {example}", at + 1)
        text = list(_text_lines(lines, at, following, is_vtt))
        cues.append(Cue(_seconds(times[1]), _seconds(times[2]), at, text))
    return cues


def _text_lines(lines: Sequence[str], timing: int, following: int, is_vtt: bool) -> Iterator[int]:
    """Real files have blank lines inside a cue, so its text runs on to the next cue or note."""
    last = following - 1
    is_name = not lines[last - 1].strip() if is_vtt else lines[last].strip().isdigit()
    for at in range(timing + 1, last if is_name and following < len(lines) else following):
        if is_vtt and _NO_CUE.match(lines[at]) and not lines[at - 1].strip():
            return
        if lines[at].strip():
            yield at


def repeated_lines(cues: Sequence[Cue], lines: Sequence[str]) -> dict[int, int]:
    """In captions that roll, as YouTube's do, a cue begins with the last lines of the one before.

    Its last line may also grow word by word. Returns, for each repeat and each unfinished line, the first
    line that has all its words. A file that does not roll has no repeats.
    """
    repeats: dict[int, int] = {}
    grows_into: dict[int, int] = {}
    rolled = extended = 0
    for before, cue in pairwise(cue for cue in cues if cue.lines):
        old, new = ([plain(lines[at]) for at in one.lines[:8]] for one in (before, cue))
        shared = next((size for size in range(len(new), 0, -1) if _continues(old[-size:], new[:size])), 0)
        if not shared or cue.start - before.end >= 1:
            continue
        rolled, extended = rolled + 1, extended + (old[-shared:] != new)
        for at, earlier in zip(cue.lines, before.lines[-shared:], strict=False):
            if plain(lines[at]) == plain(lines[earlier]):
                repeats[at] = repeats.get(earlier, earlier)
            else:
                grows_into[repeats.get(earlier, earlier)] = at
    for at in reversed(grows_into):
        grows_into[at] = grows_into.get(grows_into[at], grows_into[at])
    if not extended or rolled < _ROLLING * len(cues):
        return {}
    return {at: grows_into.get(first, first) for at, first in repeats.items()} | grows_into


def _continues(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the lines are the same, but for words that finish the last one."""
    grows = new[-1].startswith(f"{old[-1]} ") and not ENDS_SENTENCE.match(old[-1])
    return old[:-1] == new[:-1] and (old[-1] == new[-1] or grows)


def plain(text: str) -> str:
    """The text without its tags and codes."""
    return " ".join(_TAGS.sub("", text).split())


def _seconds(time: str) -> float:
    parts = re.sub(r",|:(?=\d{3}$)", ".", time).split(":")
    return sum(60**place * float(part) for place, part in enumerate(reversed(parts)))
