"""Styles end with their cue. For translating, one that the next cue or line takes up again runs on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from reorder_tf.formats.documents.pieces import Kind, Piece


class Between(NamedTuple):
    """What stands between two lines of text. `is_cue` if they are in different cues."""

    raw: str
    is_cue: bool
    ends_styles: bool = False  # They are closed before it and opened again after it, as around any cue.


class Tag(NamedTuple):
    """Of a style that is closed in its cue."""

    opening: str
    closing: str
    opens: bool


def running_on(pieces: Iterable[Piece]) -> list[Piece]:
    found: list[Piece] = []
    for piece in _paired(pieces):
        tag = piece.source[0]
        if isinstance(tag, Tag) and tag.opens and len(found) > 1 and _is_taken_up(tag, *found[-2:]):
            between = found.pop()
            is_line_end = isinstance(end := between.source[0], Between)
            found[-1] = replace(between, source=(end._replace(ends_styles=True),)) if is_line_end else between
        else:
            found.append(piece)
    return found


def _is_taken_up(tag: Tag, before: Piece, between: Piece) -> bool:
    return between.kind in (Kind.WRAP, Kind.SEAM) and before.source[0] == tag._replace(opens=False)


def _paired(pieces: Iterable[Piece]) -> list[Piece]:
    """A tag that has no partner in its cue is a wall."""
    found: list[Piece] = []
    opened: list[int] = []
    for piece in pieces:
        if piece.kind is Kind.CLOSE and opened and (opening := found[opened[-1]]).name == piece.name:
            tag = Tag(opening.source[0], piece.source[0], True)
            found[opened.pop()] = replace(opening, kind=Kind.OPEN, source=(tag,))
            found.append(replace(piece, source=(tag._replace(opens=False),)))
            continue
        if piece.kind is Kind.OPEN:
            opened.append(len(found))
        elif isinstance(piece.source[0], Between) and piece.source[0].is_cue:
            opened.clear()
        found.append(replace(piece, kind=Kind.WALL) if piece.kind in (Kind.OPEN, Kind.CLOSE) else piece)
    return found


def written(sources: Iterable[str | Between | Tag]) -> Iterator[str]:
    """A cue that was left without words shows those of the one before."""
    opened: list[Tag] = []
    text, shown, has_words = "", "", False
    for source in sources:
        if isinstance(source, Tag) and source.opens:
            opened.append(source)
            text += source.opening
        elif isinstance(source, Tag):
            text += opened.pop().closing
        elif isinstance(source, str):
            text, has_words = text + source, has_words or bool(source.strip())
        else:
            ended = opened if source.is_cue or source.ends_styles else []
            text += "".join(tag.closing for tag in reversed(ended))
            if source.is_cue:
                shown = text if has_words else shown
                yield shown + source.raw
                text, has_words = "", False
            else:
                text += source.raw
            text += "".join(tag.opening for tag in ended)
