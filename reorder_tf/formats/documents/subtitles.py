"""SRT and WebVTT. A sentence is translated whole, and then shared out among its cues and lines."""

import html
import re
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from reorder_tf.formats.documents.cues import Cue, plain, read_cues, repeated_lines
from reorder_tf.formats.documents.cutting import cut
from reorder_tf.formats.documents.passage import Passage, sources
from reorder_tf.formats.documents.pieces import (
    ENDS_SENTENCE,
    GOES_ON,
    LINE_END,
    Damage,
    Kind,
    Piece,
    limited,
    scanned,
)
from reorder_tf.formats.documents.prose import Expected, Prose

_LONGEST_PAUSE, _MOST_CUES = 2.5, 8  # Within one sentence. The pause is in seconds.
_PUNCTUATED = 0.2  # The least share of cues that end a sentence, in a file that marks such ends.
_WORD_TIME = r"<[\d:.]+>"
_SYNTAX = re.compile(
    rf"(?P<WRAP> ?{_WORD_TIME} ?|\\h)|(?P<CLOSE></\w+>|\{{\\[ibus]0\}})"
    r"|(?P<OPEN><[A-Za-z][^<>]*>|\{\\[ibus]1\})"
    r"|(?P<BOUNDARY>\{(?:\\|\w:)[^{}]*\}|(?:^|(?<=[>}])) *(?:[-–—♪♫]|>>|&gt;&gt;) *| ?[♪♫])"
)
_LINE_ENDS = re.compile(r"((?:[ \t]*(?:\r\n?|\n|\\[Nn]|<br ?/?>))+)")
# The tags that say who speaks, and where. A style that is never closed counts as one.
_VOICE = re.compile(r"(?s)(?:<v[ .][^<>]*>|\{\\(?![ibus]1\}.{0,500}\{\\[ibus]0)[^{}]*\})*")
_PLACE = re.compile(r"\\(?:an?\d|pos\([^()]*\))|\bline:\S+")
_STANDS_ALONE = regex.compile(r"[-–—♪♫>&\[(]|\p{Lu}[\p{Lu} ]+:")  # A speaker, a song or a sound.
_HEADER_LANGUAGE = re.compile(r"(?:(?<=^Language: )|(?<=^Language:))\S+")


class _CueEnd(NamedTuple):
    """The end of a cue's text, and the `voice` that the next one begins with."""

    voice: str
    runs_on: bool = False  # Whether the sentence goes on in the next cue.


class _LineEnd(NamedTuple):
    raw: str
    ends_styles: bool = False  # Styles are closed before it and opened again after it, as around any cue.


class _Tag(NamedTuple):
    """Either tag of a style that is closed within its cue."""

    opening: str
    closing: str
    opens: bool


class Subtitles(Prose):
    """The text of an SRT or WebVTT file."""

    def __init__(self, text: str, is_vtt: bool = False) -> None:
        self._is_vtt = is_vtt
        parts = list(limited(re.split(f"({LINE_END.pattern})", text)))
        self._lines, self._ends = parts[::2], [*parts[1::2], ""]
        self._cues = read_cues(self._lines, is_vtt)
        self._repeats = repeated_lines(self._cues, self._lines)
        self._speech, signs = self._speech_and_signs([cue for cue in self._new_text() if cue.lines])
        self._with_text = self._speech + signs
        super().__init__(cut(_running_on(limited(self._pieces())), self._escape))
        self.passages.sort(key=lambda passage: passage.line)

    def _new_text(self) -> Iterable[Cue]:
        """In captions that roll, each line that is no repeat counts as a cue."""
        if not self._repeats:
            return self._cues
        return (cue._replace(lines=[at]) for cue in self._cues for at in cue.lines if at not in self._repeats)

    def _speech_and_signs(self, cues: list[Cue]) -> tuple[list[Cue], list[Cue]]:
        """A sign that is shown during a sentence must not cut it, so we read the signs apart."""
        speech: list[Cue] = []
        signs: list[Cue] = []
        for at, cue in enumerate(cues):
            others = [one for one in (*speech[-1:], *cues[at + 1 : at + 2]) if not self._place(one)]
            is_shown_with = any(min(cue.end, one.end) > max(cue.start, one.start) for one in others)
            is_sign = self._place(cue) and (is_shown_with or (others and plain(self._text(cue)).isupper()))
            (signs if is_sign else speech).append(cue)
        return speech, signs

    def _place(self, cue: Cue) -> list[str]:
        return _PLACE.findall(self._lines[cue.timing] + self._lines[cue.lines[0]])

    def _raw(self, cue: Cue) -> str:
        first, last = cue.lines[0], cue.lines[-1]
        return "".join(self._lines[at] + self._ends[at] for at in range(first, last)) + self._lines[last]

    def _text(self, cue: Cue) -> str:
        """YouTube puts a bare <c> around each word, which styles nothing and would only burden the model."""
        raw = self._raw(cue)
        return re.sub("<c>([^<>]*)</c>", r"\1", raw) if self._repeats else raw

    def _pieces(self) -> Iterator[Piece]:
        cues, texts = self._with_text, [self._text(cue) for cue in self._with_text]
        sentences = sum(bool(ENDS_SENTENCE.match(plain(text))) for text in texts)
        is_punctuated = sentences >= _PUNCTUATED * len(cues)
        length = 0  # How many cues the sentence has so far.
        for at, (cue, text) in enumerate(zip(cues, texts, strict=True)):
            voice = _voice(text)
            # A sign has no full stop either, but the next cue is in another place.
            needs_stop = is_punctuated and self._place(cue) == self._place(cues[at - 1])
            goes_on = (
                0 < length < _MOST_CUES
                and at < len(self._speech)
                and cue.start - cues[at - 1].end <= _LONGEST_PAUSE
                and voice in ("", _voice(texts[at - 1]))
                and _goes_on(texts[at - 1], text, needs_stop)
            )
            length = length + 1 if goes_on else 1
            yield Piece(Kind.CUE_END if goes_on else Kind.BOUNDARY, (_CueEnd(voice, goes_on),))
            yield from self._of_text(text.removeprefix(voice), cue.lines[0] + 1)
        yield Piece(Kind.BOUNDARY, (_CueEnd(""),))

    def _of_text(self, text: str, line: int) -> Iterator[Piece]:
        parts = _LINE_ENDS.split(text)  # Lines, with their ends between them.
        for at, part in enumerate(parts):
            if at % 2:
                goes_on = _goes_on(parts[at - 1], parts[at + 1], True)
                yield Piece(Kind.WRAP if goes_on else Kind.BOUNDARY, (_LineEnd(part),))
                line += len(LINE_END.findall(part))
            else:
                yield from scanned(part, _SYNTAX, html.unescape if self._is_vtt else str, line)

    def _escape(self, _: Sequence[Piece], translation: list[Piece]) -> list[Piece]:
        return list(map(self._escaped, translation))

    def _escaped(self, piece: Piece) -> Piece:
        if piece.kind is Kind.TEXT:
            text = html.escape(piece.text, quote=False) if self._is_vtt else re.sub("--+>", "->", piece.text)
            return replace(piece, source=(text,))
        if piece.kind is Kind.WRAP and all(re.fullmatch(_WORD_TIME, str(raw)) for raw in sources([piece])):
            return replace(piece, source=(" ", piece))  # This word's time has taken the place of a space.
        return piece

    def _write(self, language: str) -> tuple[bytes, list[Expected]]:
        lines, ends = list(self._lines), list(self._ends)
        changed = set()
        for cue, text in zip(self._with_text, _cue_texts(sources(self._parts)), strict=True):
            if text != self._text(cue):
                first, last = cue.lines[0], cue.lines[-1]
                lines[first : last + 1] = [*[""] * (last - first), text]
                ends[first:last] = [""] * (last - first)
                changed.add(last)
        for at, first in self._repeats.items():
            if first in changed:
                lines[at] = re.sub(_WORD_TIME, "", lines[first])
        if language and self._is_vtt and self._cues:
            header = slice(self._cues[0].timing)
            lines[header] = [_HEADER_LANGUAGE.sub(language, line) for line in lines[header]]
        content = "".join(line + end for line, end in zip(lines, ends, strict=True))
        return content.encode(), self._blocks()

    def _blocks(self) -> list[Expected]:
        passages: list[list[Passage]] = [[] for _ in self._cues]
        for passage in self.passages:
            cue = bisect_right(self._cues, passage.line - 1, key=lambda cue: cue.timing) - 1
            passages[cue].append(passage)
        return list(map(Expected, _shapes(self._cues, self._lines), passages))

    def _read_again(self, content: bytes) -> Iterable[Hashable]:
        lines = LINE_END.split(content.decode())
        try:
            return _shapes(read_cues(lines, self._is_vtt), lines)
        except Damage as damage:  # A translation reads as a cue's times, so the file is sound only up to it.
            return _shapes(read_cues(lines[: damage.line - 1], self._is_vtt), lines)


def _shapes(cues: Sequence[Cue], lines: Sequence[str]) -> list[tuple[str, bool]]:
    """The times of each cue, and whether it shows anything."""
    return [(lines[cue.timing], any(plain(lines[at]) for at in cue.lines)) for cue in cues]


def _voice(text: str) -> str:
    return (_VOICE.match(text) or [""])[0]


def _goes_on(before: str, after: str, needs_stop: bool) -> bool:
    """Whether the two texts belong to one sentence. Unless it `needs_stop`, a capital begins another."""
    before, after = plain(before), plain(after)
    if ENDS_SENTENCE.match(before) or before.endswith(tuple("])♪♫")) or _STANDS_ALONE.match(after):
        return before.endswith(("...", "…")) and after[:1].islower()
    return needs_stop or bool(GOES_ON.match(after))


def _running_on(pieces: Iterable[Piece]) -> list[Piece]:
    """Styles end with their cue. One that the next cue or line takes up again is one style to the model."""
    found: list[Piece] = []
    for piece in _paired(pieces):
        tag = piece.source[0]
        is_taken_up = (
            isinstance(tag, _Tag)
            and tag.opens
            and len(found) > 1
            and found[-1].kind in (Kind.WRAP, Kind.CUE_END)
            and found[-2].source[0] == tag._replace(opens=False)
        )
        if not is_taken_up:
            found.append(piece)
            continue
        between = found.pop()
        if isinstance(end := between.source[0], _LineEnd):
            between = replace(between, source=(end._replace(ends_styles=True),))
        found[-1] = between
    return found


def _paired(pieces: Iterable[Piece]) -> list[Piece]:
    """Gives each tag its partner. A tag that has none in its cue ends the passage."""
    found: list[Piece] = []
    opened: list[int] = []
    for piece in pieces:
        if piece.kind is Kind.CLOSE and opened and (opening := found[opened[-1]]).name == piece.name:
            tag = _Tag(opening.source[0], piece.source[0], True)
            found[opened.pop()] = replace(opening, kind=Kind.OPEN, source=(tag,))
            found.append(replace(piece, source=(tag._replace(opens=False),)))
            continue
        if piece.kind is Kind.OPEN:
            opened.append(len(found))
        elif isinstance(piece.source[0], _CueEnd):
            opened.clear()
        found.append(replace(piece, kind=Kind.BOUNDARY) if piece.kind in (Kind.OPEN, Kind.CLOSE) else piece)
    return found


def _cue_texts(parts: Iterable[str | _CueEnd | _LineEnd | _Tag]) -> list[str]:
    """The text of each cue. One that was left without words shows those of the one before."""
    texts: list[str] = []
    opened: list[_Tag] = []
    voice = text = shown = ""
    has_words = runs_on = False
    for part in parts:
        if isinstance(part, str):
            text, has_words = text + part, has_words or bool(plain(part))
        elif isinstance(part, _Tag) and part.opens:
            opened.append(part)
            text += part.opening
        elif isinstance(part, _Tag):
            text += opened.pop().closing
        else:
            ended = opened if isinstance(part, _CueEnd) or part.ends_styles else []
            text += "".join(tag.closing for tag in reversed(ended))
            if isinstance(part, _LineEnd):
                text += part.raw
            else:
                shown = text if has_words or not runs_on else shown
                texts.append(voice + shown)
                voice, text, has_words, runs_on = part.voice, "", False, part.runs_on
            text += "".join(tag.opening for tag in ended)
    return texts[1:]  # The first _CueEnd ends no cue.
