"""Every kind of document is read into a stream of pieces: its text, and the markup around that."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain
from textwrap import shorten
from typing import Any, TypeVar

import regex

Item = TypeVar("Item")

MAX_PIECES = 500_000
LINE_END = re.compile(r"\r\n?|\n")
ENDS_SENTENCE = regex.compile(r"""(?r)[\p{Sentence_Terminal}…:]["'”’“»«)」』]*\s*\Z""")
GOES_ON = regex.compile(r"\s*[\p{Ll}\p{Lo}]")
_LETTER = regex.compile(r"\p{L}")
_RIGHT_TO_LEFT = regex.compile(r"[\p{L}&&[\p{Bidi_Class=R}\p{Bidi_Class=AL}]]", regex.V1)


class Kind(Enum):
    """What a piece means to the sentence around it."""

    TEXT = auto()
    ATOM = auto()  # It moves with the sentence and is not translated, such as code or a picture.
    OPEN = auto()
    CLOSE = auto()  # It closes the last OPEN of the same name.
    BOUNDARY = auto()  # The edge of a block, which no sentence crosses.
    # The model reads these two as a space, and we put them back at about the same place.
    WRAP = auto()  # The end of a line. It is dropped if the translation has too few words.
    CUE_END = auto()  # The end of a subtitle. It is never dropped.
    BREAK = auto()  # A forced line end. It counts as a WRAP inside a sentence, and else as a BOUNDARY.


@dataclass(frozen=True, slots=True)
class Piece:
    """`source` is what the format needs to write the piece again, and `text` is what a reader sees of it.

    Words that stay as they are have either the `rule` that keeps them, such as "code", or a `doubt` for the
    user, which completes the words "left untranslated, because".
    """

    kind: Kind
    source: tuple[Any, ...]
    text: str = ""
    name: str = ""
    line: int = 0
    rule: str = ""
    doubt: str = ""


class Damage(Exception):
    """Why a document cannot be read."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


def limited(pieces: Iterable[Item]) -> Iterator[Item]:
    """Raises Damage after too many, since a small file can hold enough pieces to fill the memory."""
    for count, piece in enumerate(pieces, 1):
        if count > MAX_PIECES:
            raise Damage(f"it has more than {MAX_PIECES:,} lines and tags. Split it into smaller files")
        yield piece


def scanned(raw: str, syntax: re.Pattern[str], decode: Callable[[str], str], line: int) -> Iterator[Piece]:
    """Cuts `raw` into text and what `syntax` finds. Each of its groups is named after a Kind."""
    end = 0
    for found in chain(syntax.finditer(raw), [None]):
        if text := raw[end : found.start() if found else None]:
            yield Piece(Kind.TEXT, (text,), decode(text), line=line)
        if not found:
            break
        kind, end = Kind[found.lastgroup or ""], found.end()
        if kind is Kind.ATOM:
            yield Piece(kind, (found[0],), found[0], line=line, rule="addresses and symbols")
        else:
            name = re.search(r"[^\W\d]+", found[0]) or found
            yield Piece(kind, (found[0],), name=name[0].lower(), line=line)
        line += len(LINE_END.findall(found[0]))


def quoted(text: str) -> str:
    """The first words of a text, for a message."""
    return f"“{shorten(text[:200], 50, placeholder=' …').lstrip(' …') or text[:50]}”"


def has_letters(text: str) -> bool:
    """Whether it has a letter of any script."""
    return bool(_LETTER.search(text))


def is_right_to_left(text: str) -> bool:
    """A quarter of its letters is enough, since such text is full of Latin names."""
    return 4 * len(_RIGHT_TO_LEFT.findall(text)) > len(_LETTER.findall(text))
