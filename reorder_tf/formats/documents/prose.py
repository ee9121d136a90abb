"""What a kind of document offers, and the reading of those that are text."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, Protocol, TypeVar

from reorder_tf.formats.documents.passage import Passage
from reorder_tf.formats.documents.pieces import Damage, Kind, Piece
from reorder_tf.formats.lines import open_bytes, read_text

Item = TypeVar("Item")

MAX_TEXT_BYTES, MAX_PIECES = 20_000_000, 500_000
LINE_END = re.compile(r"\r\n?|\n")
# Of Jinja, Liquid, Hugo and their kin.
TEMPLATE = r"(?P<ATOM>\{\{(?:[^{}]|\{[^{}]*\})*\}\})|(?P<WALL>\{%[^{}]*%\}|\{#[^{}]*#\})"
_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


class Prose(Protocol):
    """A document that has been read. What cannot be raises Damage."""

    passages: list[Passage]

    def saved(self, language: str) -> bytes:
        """With the passages that were translated. `language` is theirs, or empty."""


def read_bytes(path: Path, most: int) -> bytes:
    with open_bytes(path) as stream:
        content = stream.read(most + 1)
    if len(content) > most:
        raise Damage(f"it is larger than {most // 1_000_000} MB. Split it into smaller files")
    return content


def read_marked(path: Path, encoding: str) -> tuple[str, str]:
    """The byte-order mark to write, and the text."""
    return "\ufeff" * read_bytes(path, MAX_TEXT_BYTES).startswith(_MARKS), read_text(path, encoding)


def limited(pieces: Iterable[Item]) -> Iterator[Item]:
    """A small file can hold enough of them to fill the memory."""
    for count, piece in enumerate(pieces, 1):
        if count > MAX_PIECES:
            raise Damage(f"it has more than {MAX_PIECES:,} lines and tags. Split it into smaller files")
        yield piece


def scanned(raw: str, syntax: re.Pattern[str], decode: Callable[[str], str], line: int) -> Iterator[Piece]:
    """Text, and what `syntax` finds in it. Each group's name is a Kind's, and may end in digits."""
    end = 0
    for found in chain(syntax.finditer(raw), [None]):
        if text := raw[end : found.start() if found else None]:
            yield Piece(Kind.TEXT, (text,), decode(text), line=line)
        if found:
            kind, end = Kind[(found.lastgroup or "").rstrip("0123456789")], found.end()
            yield Piece(kind, (found[0],), found[0] if kind is Kind.ATOM else "", line=line)
            line += len(LINE_END.findall(found[0]))


def passages_among(parts: Iterable[Any]) -> Iterator[Passage]:
    """Also those inside pieces, such as a tag's attributes."""
    for part in parts:
        if isinstance(part, Passage):
            yield part
            yield from passages_among(part.pieces)
        elif isinstance(part, Piece):
            yield from passages_among(part.source)
