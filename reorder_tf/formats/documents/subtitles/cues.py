"""The cues of a file, as webvtt-py reads them, with the lines that hold their text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webvtt import Caption, WebVTT
from webvtt.errors import MalformedCaptionError, MalformedFileError

from reorder_tf.formats.documents.pieces import Damage

_LIKE_TIMES = re.compile(r"(?!NOTE\b).*-->|\s*\d+:\d\d:\d\d[,.]\d")
_TIME = re.compile(r"\d:\d\d[,.]\d{3}")
_BEGINNINGS = {"srt": "a cue's number, and then its times", "vtt": "the word WEBVTT"}
_TIMES = {"srt": "00:01:02,000 --> 00:01:04,500", "vtt": "00:01:02.000 --> 00:01:04.500"}


class Cue(NamedTuple):
    start: float  # In seconds.
    end: float
    lines: range  # Counted from 0.


def read_cues(lines: Sequence[str], kind: str) -> Iterator[Cue]:
    """Those that have text. The library passes over a damaged cue, so we look for times that have none."""
    captions = _captions(lines, kind)[::-1]
    for at, line in enumerate(lines):
        if not _LIKE_TIMES.match(line):
            continue
        if captions and (held := _lines_of(captions[-1], lines, at + 1)):
            caption = captions.pop()
            yield Cue(_seconds(caption.start), _seconds(caption.end), held)
        elif "".join(lines[at + 1 : at + 2]).strip() or len(_TIME.findall(line)) != 2:
            raise Damage(f"this cue cannot be read. Write its times as {_TIMES[kind]}", at + 1)


def _captions(lines: Sequence[str], kind: str) -> list[Caption]:
    first = next((at for at, line in enumerate(lines) if line.strip()), 0)
    try:
        found = WebVTT.from_buffer(_numbered(lines[first:]) if kind == "srt" else lines[first:], kind)
    except (MalformedFileError, MalformedCaptionError):
        raise Damage(f"it must begin with {_BEGINNINGS[kind]}", first + 1) from None
    return [caption for caption in found.captions if caption.raw_text.strip()]


def _numbered(lines: Sequence[str]) -> list[str]:
    """Players do without a cue's number, and the library does not."""
    found: list[str] = []
    for line in map(str.strip, lines):
        found += ["0", line] if "-->" in line and not (found and found[-1].isdigit()) else [line]
    return found


def _lines_of(caption: Caption, lines: Sequence[str], start: int) -> range | None:
    """Where its text stands, if that begins at `start`. Real files have blank lines in it."""
    places = (at for at in range(start, len(lines)) if lines[at].strip())
    found = []
    for line in filter(None, map(str.strip, caption.lines)):
        if (at := next(places, None)) is None or lines[at].strip() != line:
            return None
        found.append(at)
    return range(found[0], found[-1] + 1)


def _seconds(time: str) -> float:
    hours, minutes, seconds = map(float, time.split(":"))
    return 3600 * hours + 60 * minutes + seconds
