"""A passage is text that is translated whole. The model reads its markup as numbered tags."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import regex

from reorder_tf.formats.documents.line_ends import LINE_ENDS, with_line_ends
from reorder_tf.formats.documents.pieces import Kind, Piece, is_right_to_left
from reorder_tf.text.scripts import UNSPACED

# Takes the pieces of the source and of the translation, and escapes the new text. It may raise ValueError.
Escape = Callable[[Sequence[Piece], list[Piece]], list[Piece]]

_TAG = re.compile(r'(<g id="\d+">|</g>|<x id="\d+"/>)')
_PAIRS_AND_SPACES = re.compile(r'(?=[< \t\r\n])((?:</g>|[ \t\r\n])*)((?:<g id="\d+">|[ \t\r\n])*)')
_EMPTY_PAIR = re.compile(r'(<g id="\d+">)([^\w<]*)</g>')
# Korean, like the scripts without spaces, writes its particles right after a name.
_LETTER = rf"[^\P{{L}}{UNSPACED}\p{{Hangul}}]"
_PAIR_IN_WORD = regex.compile(
    rf'(?<={_LETTER}(?:</g>)+)(?={_LETTER})|(?<={_LETTER})(?=(?:<g id="\d+">)+{_LETTER})'
)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Passage:
    """The model reads `text`, and `written` is what will be saved. Each OPEN in `pieces` has its CLOSE.

    A passage with a `doubt` holds syntax that we do not know, and must not be translated.
    """

    def __init__(self, pieces: Sequence[Piece], escape: Escape | None = None) -> None:
        self.pieces = self.written = pieces
        self.line, self._escape = pieces[0].line, escape
        self.doubt = next((piece.doubt for piece in pieces if piece.kind is Kind.TEXT and piece.doubt), "")
        self._codes: dict[str, Piece] = {}
        self._closers: dict[str, Piece] = {}
        self._parents: dict[str, str] = {}
        self._spaced = _tidied("".join(self._tagged()))
        self.text = self._spaced.strip()

    @property
    def words(self) -> str:
        """The source as a reader sees it. Raised digits become Unicode's superscripts."""
        return " ".join("".join(_seen(self.pieces)).split())

    @property
    def is_translated(self) -> bool:
        """Whether a translation will be saved in its place."""
        return self.written is not self.pieces

    def without_empty_pairs(self, translation: str) -> str:
        """Nobody could see a link that came back without words, so it gets those of the source."""

        def refilled(pair: re.Match[str]) -> str:
            inside = _TAG.sub("", self.text.partition(pair[1])[2].partition("</g>")[0])
            return f"{pair[1]}{inside}</g>{pair[2]}"

        return _EMPTY_PAIR.sub(refilled, translation)

    def with_spaces(self, translation: str) -> str:
        """Puts back the space that a network may drop beside a pair, as in `<g id="1">Name</g>bietet`."""
        return translation if _PAIR_IN_WORD.search(self.text) else _PAIR_IN_WORD.sub(" ", translation)

    def restore(self) -> None:
        """Takes the translation out again."""
        self.written = self.pieces

    def translate(self, translation: str) -> None:
        """Raises ValueError unless each tag comes once, inside the pair that held it."""
        before, _, after = self._spaced.partition(self.text)
        one_line = _tidied(translation).strip()
        pieces = with_line_ends(self.pieces, list(self._untagged(before + one_line + after)))
        self.written = self._escape(self.pieces, pieces) if self._escape else pieces

    def _tagged(self) -> Iterator[str]:
        opened = [""]
        for piece in _literal_tags_as_atoms(self.pieces):
            if piece.kind is Kind.TEXT:
                yield piece.text
            elif piece.kind in LINE_ENDS:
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


Part = Piece | Passage


def _seen(pieces: Iterable[Piece]) -> Iterator[str]:
    is_raised = False
    for piece in pieces:
        for leaf in leaves([piece]):
            if leaf.name == "sup":
                is_raised = leaf.kind is Kind.OPEN
            yield leaf.text.translate(_RAISED) if is_raised else leaf.text
        if piece.kind in LINE_ENDS:
            yield " "


def _tidied(text: str) -> str:
    """Makes all spaces single, and moves those just inside a pair to its outside."""

    def outside(found: re.Match[str]) -> str:
        closing, opening = ("".join(_TAG.findall(part)) for part in found.groups())
        return closing + " " * (len(closing + opening) < len(found[0])) + opening

    return _PAIRS_AND_SPACES.sub(outside, text)


def _literal_tags_as_atoms(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """A text may quote tags like ours, which must come back as text."""
    for piece in pieces:
        if piece.kind is not Kind.TEXT or not _TAG.search(piece.text):
            yield piece
            continue
        for number, part in enumerate(_TAG.split(piece.text)):
            yield Piece(Kind.ATOM if number % 2 else Kind.TEXT, (part,), part, _TAG.pattern)


def leaves(parts: Iterable[Part]) -> Iterator[Piece]:
    """The pieces that will be written, with those that were joined taken apart again."""
    for part in parts:
        if isinstance(part, Passage):
            yield from leaves(part.written)
        elif part.source and isinstance(part.source[0], Part):
            yield from leaves(part.source)
        else:
            yield part


def passages_among(parts: Iterable[Any]) -> Iterator[Passage]:
    """All passages, with those inside a piece, such as the attributes of a tag."""
    for part in parts:
        if isinstance(part, Passage):
            yield part
            yield from passages_among(part.pieces)
        elif isinstance(part, Piece):
            yield from passages_among(part.source)


def sources(parts: Iterable[Any]) -> Iterator[Any]:
    """What the format must write, with the translations. A piece's source may hold pieces and passages."""
    for part in parts:
        if isinstance(part, Passage):
            yield from sources(part.written)
        elif isinstance(part, Piece):
            yield from sources(part.source)
        else:
            yield part


def new_direction(passages: Sequence[Passage]) -> str:
    """Returns `rtl` or `ltr` if translating has changed the direction of writing, and else nothing."""
    before = is_right_to_left("".join(piece.text for passage in passages for piece in passage.pieces))
    after = is_right_to_left("".join(piece.text for passage in passages for piece in passage.written))
    return "" if before == after else "rtl" if after else "ltr"
