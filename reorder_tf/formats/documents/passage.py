"""A stretch of text that is translated whole, with its markup as tags."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from reorder_tf.formats.documents.pieces import Kind, Piece, is_right_to_left
from reorder_tf.formats.documents.seams import SEAMS, with_seams

# Takes the pieces of the source and of the translation, and escapes the new text. It may raise ValueError.
Spell = Callable[[Sequence[Piece], list[Piece]], list[Piece]]

_TAG = re.compile(r'(<g id="\d+">|</g>|<x id="\d+"/>)')
_PAIRS_AND_SPACES = re.compile(r'(?=[< \t\r\n])((?:</g>|[ \t\r\n])*)((?:<g id="\d+">|[ \t\r\n])*)')
_EMPTY_PAIR = re.compile(r'(<g id="\d+">)([^\w<]*)</g>')


class Passage:
    """The model reads `text`. Pairs in `pieces` are matched, and `written` is what will be saved."""

    def __init__(self, pieces: Sequence[Piece], spell: Spell | None = None) -> None:
        self.pieces = self.written = pieces
        self.line, self._spell = pieces[0].line, spell
        self._codes: dict[str, Piece] = {}
        self._closers: dict[str, Piece] = {}
        self._parents: dict[str, str] = {}
        self._spaced = _hugging("".join(self._tagged()))
        self.text = self._spaced.strip()

    @property
    def words(self) -> str:
        """As a reader sees it."""
        return " ".join("".join(" " if one.kind in SEAMS else one.text for one in self.pieces).split())

    @property
    def is_translated(self) -> bool:
        return self.written is not self.pieces

    def without_empty_pairs(self, translation: str) -> str:
        """A link with no words could not be seen, so it gets its source's."""

        def refilled(pair: re.Match[str]) -> str:
            inside = _TAG.sub("", self.text.partition(pair[1])[2].partition("</g>")[0])
            return f"{pair[1]}{inside}</g>{pair[2]}"

        return _EMPTY_PAIR.sub(refilled, translation)

    def translate(self, translation: str) -> None:
        """Raises ValueError unless each tag comes once, inside the pair that held it."""
        before, _, after = self._spaced.partition(self.text)
        one_line = _hugging(translation).strip()
        pieces = with_seams(self.pieces, list(self._untagged(before + one_line + after)))
        self.written = self._spell(self.pieces, pieces) if self._spell else pieces

    def _tagged(self) -> Iterator[str]:
        opened = [""]
        for piece in _literal_tags_as_atoms(self.pieces):
            if piece.kind is Kind.TEXT:
                yield piece.text
            elif piece.kind in SEAMS:
                yield " "
            elif piece.kind is Kind.CLOSE:
                self._closers[opened.pop()] = piece
                yield "</g>"
            else:
                number = len(self._codes) + 1
                tag = f'<g id="{number}">' if piece.kind is Kind.OPEN else f'<x id="{number}"/>'
                self._codes[tag], self._parents[tag] = piece, opened[-1]
                opened += [tag] * (piece.kind is Kind.OPEN)
                yield tag

    def _untagged(self, translation: str) -> Iterator[Piece]:
        opened, unused = [""], dict(self._codes)
        for part in filter(None, _TAG.split(translation)):
            if not _TAG.fullmatch(part):
                yield Piece(Kind.TEXT, (part,), part)
            elif part == "</g>" and opened[-1]:
                yield self._closers[opened.pop()]
            elif part in unused and self._parents[part] == opened[-1]:
                opened += [part] * (part in self._closers)
                piece = unused.pop(part)
                yield replace(piece, kind=Kind.TEXT) if piece.name == _TAG.pattern else piece
            else:
                raise ValueError("the translation repeats or misplaces some of its markup")
        if unused or opened[-1]:
            raise ValueError("the translation lacks some of its markup")


def _hugging(text: str) -> str:
    """With single spaces, and none just inside a pair."""

    def outside(found: re.Match[str]) -> str:
        closing, opening = ("".join(_TAG.findall(part)) for part in found.groups())
        return closing + " " * (len(closing + opening) < len(found[0])) + opening

    return _PAIRS_AND_SPACES.sub(outside, text)


def _literal_tags_as_atoms(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Text may quote tags like ours."""
    for piece in pieces:
        if piece.kind is not Kind.TEXT or not _TAG.search(piece.text):
            yield piece
            continue
        for number, part in enumerate(_TAG.split(piece.text)):
            yield Piece(Kind.ATOM if number % 2 else Kind.TEXT, (part,), part, _TAG.pattern)


def sources(parts: Iterable[Any]) -> Iterator[Any]:
    """Those of pieces and passages, with the translations. A source may itself hold either."""
    for part in parts:
        if isinstance(part, Passage):
            yield from sources(part.written)
        elif isinstance(part, Piece):
            yield from sources(part.source)
        else:
            yield part


def new_direction(passages: Sequence[Passage]) -> str:
    """`rtl` or `ltr` if translating has changed it, and else nothing."""
    before = is_right_to_left("".join(piece.text for passage in passages for piece in passage.pieces))
    after = is_right_to_left("".join(piece.text for passage in passages for piece in passage.written))
    return "" if before == after else "rtl" if after else "ltr"
