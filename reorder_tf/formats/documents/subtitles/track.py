"""A file of subtitles. A sentence is translated whole, and then shared out among its cues and lines."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import regex

from reorder_tf.formats.documents.cutting import cut
from reorder_tf.formats.documents.passage import sources
from reorder_tf.formats.documents.pieces import ENDS_SENTENCE, GOES_ON, Kind, Piece
from reorder_tf.formats.documents.prose import LINE_END, limited, passages_among, read_marked, scanned
from reorder_tf.formats.documents.subtitles.cues import Cue, read_cues
from reorder_tf.formats.documents.subtitles.styles import Between, running_on, written

_LONGEST_PAUSE, _MOST_CUES = 2.5, 8  # Of one sentence. The pause is in seconds.
_PUNCTUATED = 0.2  # The share of cues that end a sentence, in a file that marks their ends.
_SYNTAX = re.compile(
    r"(?P<SEAM> ?<[\d:.]+> ?)|(?P<CLOSE></\w+>)|(?P<OPEN><[A-Za-z][^<>]*>)"  # A seam is a time inside a cue.
    r"|(?P<WALL>\{\\[^{}]*\}|(?:^|(?<=[>}])) *(?:[-–—♪♫]|>>|&gt;&gt;) *| ?[♪♫])"
)
_TAGS = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_LEADING_TAGS = re.compile(r"(?:<v[ .][^<>]*>|\{\\[^{}]*\})*")
_STANDS_ALONE = regex.compile(r"[-–—♪♫>&\[(]|\p{Lu}[\p{Lu} ]+:")  # A speaker, a song or a sound.


class Subtitles:
    def __init__(self, text: str, kind: str, mark: str = "") -> None:
        self._mark, self._is_vtt = mark, kind == "vtt"
        parts = list(limited(re.split(f"({LINE_END.pattern})", text)))
        self._lines, self._ends = parts[::2], [*parts[1::2], ""]
        cues = list(read_cues(self._lines, kind))
        self._parts = cut(running_on(limited(self._pieces(cues))), self._spell)
        self.passages = list(passages_among(self._parts))

    @classmethod
    def read(cls, path: Path, encoding: str, kind: str) -> "Subtitles":
        mark, text = read_marked(path, encoding)
        return cls(text, kind, mark)

    def saved(self, language: str) -> bytes:
        return (self._mark + "".join(written(sources(self._parts)))).encode()

    def _pieces(self, cues: Sequence[Cue]) -> Iterator[Piece]:
        texts = [" ".join(self._lines[at] for at in cue.lines) for cue in cues]
        is_punctuated = sum(bool(ENDS_SENTENCE.match(_plain(text))) for text in texts) >= _PUNCTUATED * len(
            cues
        )
        end = joined = 0
        for number, cue in enumerate(cues):
            voice = _voice(texts[number])
            goes_on = (
                0 < joined < _MOST_CUES
                and cue.start - cues[number - 1].end <= _LONGEST_PAUSE
                and voice in ("", _voice(texts[number - 1]))
                and _goes_on(texts[number - 1], texts[number], is_punctuated)
            )
            joined = joined + 1 if goes_on else 1
            raw = self._between(end, cue.lines[0]) + voice
            yield Piece(Kind.SEAM if goes_on else Kind.WALL, (Between(raw, True),))
            yield from self._of_cue(cue, len(voice))
            end = cue.lines.stop
        yield Piece(Kind.WALL, (Between(self._between(end, len(self._lines)), True),))

    def _of_cue(self, cue: Cue, skipped: int) -> Iterator[Piece]:
        decode = html.unescape if self._is_vtt else str
        lines = [at for at in cue.lines if self._lines[at].strip()]
        yield from map(_named, scanned(self._lines[lines[0]][skipped:], _SYNTAX, decode, lines[0] + 1))
        for above, at in pairwise(lines):
            kind = Kind.WRAP if _goes_on(self._lines[above], self._lines[at], True) else Kind.WALL
            yield Piece(kind, (Between(self._between(above + 1, at), False),))
            yield from map(_named, scanned(self._lines[at], _SYNTAX, decode, at + 1))

    def _between(self, start: int, stop: int) -> str:
        """These lines, with the end of the one before."""
        before = self._ends[start - 1] if start else ""
        return before + "".join(self._lines[at] + self._ends[at] for at in range(start, stop))

    def _spell(self, _: Sequence[Piece], translation: list[Piece]) -> list[Piece]:
        return list(map(self._spelt, translation))

    def _spelt(self, piece: Piece) -> Piece:
        if piece.kind is Kind.TEXT:
            text = html.escape(piece.text, quote=False) if self._is_vtt else re.sub("--+>", "->", piece.text)
            return replace(piece, source=(text,))
        if piece.kind is Kind.SEAM and all(
            isinstance(one, str) and " " not in one for one in sources([piece])
        ):
            return replace(piece, source=(" ", piece))  # This time inside a cue has taken a space's place.
        return piece


def _plain(text: str) -> str:
    return _TAGS.sub("", text).strip()


def _voice(text: str) -> str:
    """The tags that say who speaks and where the cue stands."""
    return (_LEADING_TAGS.match(text) or [""])[0]


def _goes_on(before: str, after: str, is_punctuated: bool) -> bool:
    before, after = _plain(before), _plain(after)
    if ENDS_SENTENCE.match(before) or before.endswith(tuple("])♪♫")) or _STANDS_ALONE.match(after):
        return before.endswith(("...", "…")) and after[:1].islower()
    return is_punctuated or bool(GOES_ON.match(after))


def _named(piece: Piece) -> Piece:
    is_tag = piece.kind in (Kind.OPEN, Kind.CLOSE)
    return replace(piece, name=re.findall(r"\w+", piece.source[0])[0].lower()) if is_tag else piece
