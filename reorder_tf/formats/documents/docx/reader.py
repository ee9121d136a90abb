"""The paragraphs of a Word document as pieces. Their sources are the steps that build them again."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from reorder_tf.formats.documents.cutting import LINK
from reorder_tf.formats.documents.docx.properties import has_code_style, has_fixed_width, look, value, w
from reorder_tf.formats.documents.docx.writer import Enter, Keep, Leave, is_properties
from reorder_tf.formats.documents.pieces import Kind, Piece
from reorder_tf.formats.xml_files import Element, name_of

_HOLDERS = "hyperlink", "smartTag", "customXml", "sdt", "sdtContent", "dir", "bdo"
_RANGE = re.compile("(bookmark|commentRange|perm)(Start|End)")
_OUTDATED = "proofErr", "lastRenderedPageBreak", "softHyphen"  # They hold for the source's words alone.
_FIELD_OF_TEXT = re.compile(r"\s*(?:HYPERLINK|TOC)\b")  # Word computes the others, such as page numbers.
_SPACING = re.compile(r"( {3,}|\t)")


class _Leaf(NamedTuple):
    piece: Piece
    run: Element | None = None  # Of text, which has its look.
    is_attached: bool = False  # To the piece before.


@dataclass
class _Field:
    instruction: str = ""
    shows_text: bool = False


class StoryReader:
    """Of one part, such as the body. It follows fields across paragraphs, as a table of contents needs."""

    def __init__(self, root: Element) -> None:
        sizes: Counter[bool] = Counter()
        for run in root.iter(w(root, "r")):
            sizes[has_fixed_width(run)] += sum(map(len, run.itertext(w(root, "t"))))
        self._fixed_width_is_code = sizes[True] < sizes[False]  # A screenplay is all in Courier.
        self._fields: list[_Field] = []
        self._hiding = 0  # How many of them show no text to translate.

    def pieces(self, paragraph: Element, number: int) -> list[Piece]:
        """Nothing, for a paragraph of code."""
        groups: list[list[Piece]] = []
        for piece, _, is_attached in self._held(paragraph, Kind.WALL, Kind.WALL):
            if is_attached and piece.kind is not Kind.WALL:
                groups[-1].append(piece)
            else:
                groups.append([piece])
        return [] if has_code_style(paragraph) else [_joined(group, number) for group in groups]

    def _held(self, holder: Element, opening: Kind, closing: Kind) -> list[_Leaf]:
        """The look of most of its text needs no tag."""
        was_hidden, leaves = bool(self._hiding), list(self._leaves(holder))
        sizes: Counter[object] = Counter()
        for piece, run, _ in leaves:
            if run is not None:
                sizes[look(run)] += len(piece.text.strip())
        usual = max(sizes, key=sizes.__getitem__, default=None)
        model = next((run for _, run, _ in leaves if run is not None and look(run) == usual), None)
        name = LINK if name_of(holder) == "hyperlink" else "holder"
        return [
            _Leaf(Piece(opening, (Enter(model, holder),), name=name), is_attached=was_hidden),
            *_styled(leaves, usual),
            _Leaf(Piece(closing, (Leave(),), name=name), is_attached=bool(self._hiding)),
        ]

    def _leaves(self, holder: Element) -> Iterator[_Leaf]:
        for child in filter(_is_content, holder):
            if child.tag == w(holder, "r"):
                for part in filter(_is_content, child):
                    yield from self._of_run(part, child)
            elif name_of(child) in _HOLDERS:
                yield from self._held(child, Kind.OPEN, Kind.CLOSE)
            else:
                yield self._of_other(child)

    def _of_other(self, element: Element) -> _Leaf:
        piece = Piece(Kind.ATOM, (Keep(element),), "".join(element.itertext("{*}t", with_tail=False)))
        if found := _RANGE.fullmatch(name_of(element)):
            kind, number = Kind.OPEN if found[2] == "Start" else Kind.CLOSE, value(element, attribute="id")
            piece = replace(piece, kind=kind, name=f"{found[1]} {number}")
        return _Leaf(piece, is_attached=bool(self._hiding))

    def _of_run(self, part: Element, run: Element) -> Iterator[_Leaf]:
        name, kept = name_of(part), Piece(Kind.ATOM, (Keep(part, run),))
        text = {"t": part.text or "", "noBreakHyphen": "\u2011"}.get(name)
        if name == "fldChar":
            yield self._of_field(kept, value(part, attribute="fldCharType"))
        elif self._hiding:
            self._fields[-1].instruction += (part.text or "")[:20] * (name == "instrText")
            yield _Leaf(replace(kept, text=text or ""), is_attached=True)
        elif text is None:
            is_line_end = name in ("br", "cr") and value(part, attribute="type") in ("", "textWrapping")
            is_wall = name in ("br", "tab", "ptab")
            yield _Leaf(
                replace(kept, kind=Kind.BREAK if is_line_end else Kind.WALL if is_wall else Kind.ATOM)
            )
        elif has_code_style(run) or (self._fixed_width_is_code and has_fixed_width(run)):
            yield _Leaf(replace(kept, text=text))
        else:
            for number, words in enumerate(_SPACING.split(text)):
                if words:
                    yield _Leaf(Piece(Kind.WALL if number % 2 else Kind.TEXT, (words,), words), run)

    def _of_field(self, piece: Piece, mark: str) -> _Leaf:
        """A field is a pair, whose opening holds its instruction and all that it computes."""
        if mark == "begin":
            self._fields.append(_Field())
            self._hiding += 1
            return _Leaf(replace(piece, kind=Kind.OPEN, name="field"), is_attached=self._hiding > 1)
        if mark == "end" and self._fields:
            self._hiding -= not self._fields.pop().shows_text
            return _Leaf(replace(piece, kind=Kind.CLOSE, name="field"), is_attached=bool(self._hiding))
        field = self._fields[-1] if self._fields else _Field()
        if not field.shows_text and _FIELD_OF_TEXT.match(field.instruction):
            field.shows_text = True
            self._hiding -= 1
        return _Leaf(piece, is_attached=True)


def _is_content(element: Element) -> bool:
    return not is_properties(element) and name_of(element) not in _OUTDATED


def _styled(leaves: Iterable[_Leaf], usual: object) -> Iterator[_Leaf]:
    """Puts a pair around each stretch of another look. A stretch runs on over spaces and atoms."""
    current, waiting = usual, list[_Leaf]()
    for leaf in (*leaves, None):
        if leaf and _suits_any_look(leaf):
            waiting.append(_Leaf(leaf.piece, is_attached=leaf.is_attached))
            continue
        wanted = look(leaf.run) if leaf and leaf.run is not None else usual
        if current not in (wanted, usual):
            yield _Leaf(Piece(Kind.CLOSE, (Leave(),), name="look"))
        yield from waiting
        if leaf and wanted not in (current, usual):
            yield _Leaf(Piece(Kind.OPEN, (Enter(leaf.run),), name="look"))
        current, waiting = wanted, []
        yield from [leaf._replace(run=None)] if leaf else []


def _suits_any_look(leaf: _Leaf) -> bool:
    if leaf.piece.text == " " and leaf.run is not None:
        return value(leaf.run, "rPr", "u") in ("", "none")  # An underlined space can be seen.
    return leaf.piece.kind in (Kind.ATOM, Kind.BREAK)


def _joined(pieces: list[Piece], line: int) -> Piece:
    source = tuple(step for piece in pieces for step in piece.source)
    return replace(pieces[0], source=source, text="".join(piece.text for piece in pieces), line=line)
