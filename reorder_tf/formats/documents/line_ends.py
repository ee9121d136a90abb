"""Puts the ends of lines and cues back into a translation, at about their places."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from reorder_tf.formats.documents.pieces import Kind, Piece

LINE_ENDS = Kind.WRAP, Kind.CUE_END
_SPACE = regex.compile(" +")
# Chinese and Japanese have no spaces. A line does not begin with punctuation.
_SPACE_OR_WIDE = regex.compile(
    r" +|(?<=[\p{Han}\p{Hiragana}\p{Katakana}、，。！？])(?=[\p{Han}\p{Katakana}])"
)
_PAUSE = regex.compile(r"[,;:،؛、，–—\p{Sentence_Terminal}]")
_NEARBY, _PAUSE_WEIGHT = 3, 0.3  # A pause is preferred, if it is at most about three times as far.


class _Place(NamedTuple):
    """A gap between two words of the translation."""

    offset: int  # How many characters come before it, spaces aside.
    piece: int
    start: int
    end: int
    is_pause: bool


def with_line_ends(source: Sequence[Piece], translation: list[Piece]) -> list[Piece]:
    """Each end follows the same share of the text as in the source. Cue ends that find no place come last."""
    ends, size = [], 0
    for piece in source:
        if piece.kind in LINE_ENDS:
            ends.append((size, piece))
        size += _size(piece.text)
    if not ends:
        return translation
    new_size = sum(_size(piece.text) for piece in translation)
    gap = _SPACE_OR_WIDE if any(end.kind is Kind.CUE_END for _, end in ends) else _SPACE
    places = [place for place in _places(translation, gap) if 0 < place.offset < new_size]
    ends = _thinned(ends, len(places))
    chosen = _nearest([offset * new_size / size for offset, _ in ends], places)
    pieces = [end for _, end in ends]
    return [*_cut(translation, chosen, pieces[: len(chosen)]), *pieces[len(chosen) :]]


def _thinned(ends: list[tuple[int, Piece]], room: int) -> list[tuple[int, Piece]]:
    """Drops line ends, evenly, until the rest have room. The ends of cues all stay."""
    wraps = [at for at, (_, end) in enumerate(ends) if end.kind is Kind.WRAP]
    excess = min(len(ends) - room, len(wraps))
    dropped = {wraps[number * len(wraps) // excess] for number in range(excess)}
    return [end for at, end in enumerate(ends) if at not in dropped]


def _size(text: str) -> int:
    return len(text) - text.count(" ")


def _places(pieces: Sequence[Piece], gap: regex.Pattern[str]) -> Iterator[_Place]:
    offset, last = 0, ""
    for number, piece in enumerate(pieces):
        end = 0
        for found in gap.finditer(piece.text) if piece.kind is Kind.TEXT else ():
            word, end = piece.text[end : found.start()], found.end()
            if word or last:  # A second place with no word between would make an empty line.
                offset += len(word)
                yield _Place(offset, number, found.start(), end, bool(_PAUSE.match((word or last)[-1])))
            last = ""
        offset += _size(piece.text[end:])
        last = piece.text[end:].strip() or last


def _nearest(offsets: Sequence[float], places: Sequence[_Place]) -> list[_Place]:
    """A place for each offset, in order, as long as there are any."""
    offsets, chosen, first = offsets[: len(places)], [], 0
    for number, offset in enumerate(offsets):
        end = len(places) - (len(offsets) - number - 1)
        near = bisect_left(places, offset, first, end - 1, key=lambda place: place.offset)
        costs = {
            at: abs(places[at].offset - offset) * (_PAUSE_WEIGHT if places[at].is_pause else 1)
            for at in range(max(first, near - _NEARBY), min(end, near + _NEARBY))
        }
        first = min(costs, key=costs.__getitem__) + 1
        chosen.append(places[first - 1])
    return chosen


def _cut(pieces: Sequence[Piece], places: Sequence[_Place], ends: Sequence[Piece]) -> Iterator[Piece]:
    waiting = list(zip(places, ends, strict=True))[::-1]
    for number, piece in enumerate(pieces):
        start = 0
        while waiting and waiting[-1][0].piece == number:
            place, end = waiting.pop()
            yield from _text(piece.text[start : place.start])
            yield end
            start = place.end
        yield from _text(piece.text[start:]) if start else [piece]


def _text(text: str) -> list[Piece]:
    return [Piece(Kind.TEXT, (text,), text)] if text else []
