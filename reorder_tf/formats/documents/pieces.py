"""What every kind of document is read into: a stream of text and markup."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import regex

_LETTER = regex.compile(r"\p{L}")
_RIGHT_TO_LEFT = regex.compile(r"[\p{L}&&[\p{Bidi_Class=R}\p{Bidi_Class=AL}]]", regex.V1)
ENDS_SENTENCE = regex.compile(r"""(?r)[\p{Sentence_Terminal}…:]["'”’“»«)」』]*\s*\Z""")
GOES_ON = regex.compile(r"\s*[\p{Ll}\p{Lo}]")


class Kind(Enum):
    TEXT = auto()
    ATOM = auto()  # It moves with the sentence and is not translated, as code or a picture.
    OPEN = auto()
    CLOSE = auto()  # It closes the last OPEN of its name.
    WALL = auto()  # No sentence crosses it.
    # The model reads these two as a space, and they return to about their places.
    WRAP = auto()  # A line's end. It is dropped if the translation has too few words.
    SEAM = auto()  # Such as a cue's end. It is never dropped.
    BREAK = auto()  # A forced line end: a WRAP inside a sentence, and else a WALL.


@dataclass(frozen=True, slots=True)
class Piece:
    """`source` is what the format needs to write it again, and `text` is what a reader sees of it."""

    kind: Kind
    source: tuple[Any, ...]
    text: str = ""
    name: str = ""
    line: int = 0


class Damage(Exception):
    """Why a document cannot be read."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


def has_letters(text: str) -> bool:
    return bool(_LETTER.search(text))


def is_right_to_left(text: str) -> bool:
    """A quarter of its letters is enough, since such text is full of Latin names."""
    return 4 * len(_RIGHT_TO_LEFT.findall(text)) > len(_LETTER.findall(text))
