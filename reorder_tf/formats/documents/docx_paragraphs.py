"""Reads the paragraphs of a Word document into pieces, whose sources are the steps that build them again."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import regex

from reorder_tf.formats.documents.cutting import LINK, cut, joined
from reorder_tf.formats.documents.docx_properties import (
    formatting,
    has_code_style,
    has_fixed_width,
    new_run,
    position,
    set_text,
    value,
    w,
)
from reorder_tf.formats.documents.pieces import Kind, Piece
from reorder_tf.formats.xml_files import Element, name_of
from reorder_tf.text.scripts import LETTER

_CONTAINERS = "hyperlink", "smartTag", "customXml", "sdt", "sdtContent", "dir", "bdo"
_RANGE = re.compile("(bookmark|commentRange|perm)(Start|End)")
_OUTDATED = "proofErr", "lastRenderedPageBreak", "softHyphen"  # They hold only for the source's words.
_RULES = {"oMath": "formulas", "oMathPara": "formulas", "fldSimple": "fields", "fld": "fields"}
# These fields show text, and those that quote repeat text from elsewhere. Word computes the others.
_QUOTING = r"(?:REF|STYLEREF|_Ref\d+)\b(?!.*\\[nprw]\b)"
_FIELD_THAT_QUOTES = re.compile(rf"(?i)\s*{_QUOTING}")
_FIELD_OF_TEXT = re.compile(rf"(?i)\s*(?:HYPERLINK\b|TOC\b|{_QUOTING})")
_SPACING = re.compile(r"( {3,}|\t)")
_FIRST_LETTERS, _LAST_LETTERS = (regex.compile(rf"{way}(?:{LETTER}\p{{M}}*|['’])+") for way in ("", "(?r)"))


class _Enter(NamedTuple):
    """The text that follows looks like `run`, and lies in `container` if there is one."""

    run: Element | None
    container: Element | None = None


class _Leave:
    """Ends the last _Enter."""


class _Keep(NamedTuple):
    """An element as it is: a child of `run`, or else of the paragraph or of a container in it."""

    element: Element
    run: Element | None = None


class _Leaf(NamedTuple):
    """A piece of a paragraph, before the formatting of its runs has become pairs of tags."""

    piece: Piece
    run: Element | None = None  # The run that a text came from.
    is_attached: bool = False  # Whether it must stay with the piece before.


@dataclass
class _OpenField:
    instruction: str = ""
    shows_text: bool = False


class StoryReader:
    """Reads one part, such as the body. It follows fields across paragraphs, as a table of contents needs."""

    def __init__(self, root: Element) -> None:
        sizes: Counter[bool] = Counter()
        for run in root.iter(w(root, "r")):
            sizes[has_fixed_width(run)] += sum(map(len, run.itertext(w(root, "t"))))
        self._fixed_width_is_code = sizes[True] < sizes[False]  # A screenplay is all in Courier.
        self._fields: list[_OpenField] = []
        self._hiding = 0  # How many of them show no text to translate.

    def pieces(self, paragraph: Element, number: int) -> list[Piece]:
        """The paragraph's pieces, with `number` as their line."""
        groups: list[list[Piece]] = []
        for piece, _, is_attached in self._of_container(paragraph, Kind.BOUNDARY, Kind.BOUNDARY):
            if not is_attached or piece.kind is Kind.BOUNDARY:
                groups.append([])
            groups[-1].append(replace(piece, line=number))
        if has_code_style(paragraph):
            return [Piece(Kind.BOUNDARY, (), _text_in(paragraph), line=number, rule="code")]
        return _with_quotes_apart(map(_as_one, groups))

    def _of_container(self, container: Element, opening: Kind, closing: Kind) -> list[_Leaf]:
        """A paragraph, or an element in it such as a link. Its commonest formatting needs no tag."""
        was_hidden, leaves = bool(self._hiding), _with_whole_words(self._leaves(container))
        sizes: Counter[object] = Counter()
        for piece, run, _ in leaves:
            if run is not None:
                sizes[formatting(run)] += len(piece.text.strip())
        usual = max(sizes, key=sizes.__getitem__, default=None)
        example = next((run for _, run, _ in leaves if run is not None and formatting(run) == usual), None)
        name = {"hyperlink": LINK, "fldSimple": "field"}.get(name_of(container), "container")
        last_name = "quote" if _FIELD_THAT_QUOTES.match(value(container, attribute="instr")) else name
        return [
            _Leaf(Piece(opening, (_Enter(example, container),), name=name), is_attached=was_hidden),
            *_styled(leaves, usual),
            _Leaf(Piece(closing, (_Leave(),), name=last_name), is_attached=bool(self._hiding)),
        ]

    def _leaves(self, container: Element) -> Iterator[_Leaf]:
        for child in filter(_is_content, container):
            if child.tag == w(container, "r"):
                for part in filter(_is_content, child):
                    yield from self._of_run(part, child)
            elif name_of(child) in _CONTAINERS or (
                name_of(child) == "fldSimple" and _FIELD_OF_TEXT.match(value(child, attribute="instr"))
            ):
                yield from self._of_container(child, Kind.OPEN, Kind.CLOSE)
            else:
                yield self._of_other(child)

    def _of_other(self, element: Element) -> _Leaf:
        kind = Kind.BREAK if name_of(element) == "br" else Kind.ATOM
        piece = Piece(kind, (_Keep(element),), _text_in(element), rule=_RULES.get(name_of(element), ""))
        if found := _RANGE.fullmatch(name_of(element)):
            kind, number = Kind.OPEN if found[2] == "Start" else Kind.CLOSE, value(element, attribute="id")
            piece = replace(piece, kind=kind, name=f"range {found[1]} {number}")
        return _Leaf(piece, is_attached=bool(self._hiding))

    def _of_run(self, part: Element, run: Element) -> Iterator[_Leaf]:
        name, kept = name_of(part), Piece(Kind.ATOM, (_Keep(part, run),))
        text = {"t": part.text or "", "noBreakHyphen": "\u2011"}.get(name)
        if name == "fldChar":
            yield self._of_field(kept, value(part, attribute="fldCharType"))
        elif self._hiding:
            self._fields[-1].instruction += (part.text or "") * (name == "instrText")
            yield _Leaf(replace(kept, text=text or "", rule="fields"), is_attached=True)
        elif text is None:
            is_line_end = name in ("br", "cr") and value(part, attribute="type") in ("", "textWrapping")
            is_boundary = name in ("br", "tab", "ptab")
            kind = Kind.BREAK if is_line_end else Kind.BOUNDARY if is_boundary else Kind.ATOM
            yield _Leaf(replace(kept, kind=kind, text=_text_in(part)))
        elif has_code_style(run) or (self._fixed_width_is_code and has_fixed_width(run)):
            yield _Leaf(replace(kept, text=text, rule="code"))
        else:
            for number, words in enumerate(_SPACING.split(text)):
                if words:
                    yield _Leaf(Piece(Kind.BOUNDARY if number % 2 else Kind.TEXT, (words,), words), run)

    def _of_field(self, piece: Piece, mark: str) -> _Leaf:
        """A field is a pair, whose opening holds its instruction and all that it computes."""
        if mark == "begin":
            self._fields.append(_OpenField())
            self._hiding += 1
            return _Leaf(replace(piece, kind=Kind.OPEN, name="field"), is_attached=self._hiding > 1)
        if mark == "end" and self._fields:
            field = self._fields.pop()
            self._hiding -= not field.shows_text
            name = "quote" if _FIELD_THAT_QUOTES.match(field.instruction) else "field"
            return _Leaf(replace(piece, kind=Kind.CLOSE, name=name), is_attached=bool(self._hiding))
        field = self._fields[-1] if self._fields else _OpenField()
        if not field.shows_text and _FIELD_OF_TEXT.match(field.instruction):
            field.shows_text = True
            self._hiding -= 1
        return _Leaf(piece, is_attached=True)


def rebuild(steps: Iterable[Any], language: str, changes_direction: bool) -> None:
    """Builds a paragraph again from the sources of its pieces."""
    entered: list[tuple[Element, Element | None]] = []  # A parent, and the run that its text looks like.
    for is_text, group in groupby(steps, lambda step: isinstance(step, str)):
        if is_text:
            set_text(new_run(*entered[-1]), "".join(group), language, changes_direction)
            continue
        for step in group:
            if isinstance(step, _Leave):
                parent, _ = entered.pop()
                parent.extend(parent.findall(w(parent, "endParaRPr")))  # A drawing's paragraph ends with it.
            elif isinstance(step, _Keep):
                parent = entered[-1][0]
                (parent if step.run is None else new_run(parent, step.run)).append(step.element)
            elif step.container is None:
                entered.append((entered[-1][0], step.run))
            else:
                step.container[:] = list(filter(_is_properties, step.container))
                if entered:
                    entered[-1][0].append(step.container)
                entered.append((step.container, step.run))


def markup_in(container: Element) -> Iterator[str]:
    """The names of the elements that `rebuild` must keep in a paragraph, which are all but runs and text."""
    for child in filter(_is_content, container):
        if name_of(child) not in ("r", "t", "noBreakHyphen"):
            yield name_of(child)
        if name_of(child) not in ("", "p"):
            yield from markup_in(child)


def _is_properties(element: Element) -> bool:
    return name_of(element).endswith("Pr")


def _is_content(element: Element) -> bool:
    return not _is_properties(element) and name_of(element) not in _OUTDATED


def _text_in(element: Element) -> str:
    """Its text, without that of the paragraphs inside it, which are read by themselves."""
    if name_of(element) == "t":
        return element.text or ""
    return "".join(_text_in(child) for child in element.iterchildren("{*}*") if name_of(child) != "p")


def _with_whole_words(leaves: Iterable[_Leaf]) -> list[_Leaf]:
    """A word that changes style midway takes that of its longer part. Raised or lowered parts stay."""
    found: list[_Leaf] = []
    for leaf in leaves:
        at = len(found) - 1
        at -= at > 0 and found[at].piece.name.startswith("range")  # A bookmark may begin inside a word.
        found.append(leaf)
        last = found[at]
        if at < 0 or last.run is None or leaf.run is None or position(last.run) != position(leaf.run):
            continue
        before, after = last.piece.text, leaf.piece.text
        if (tail := _LAST_LETTERS.match(before)) and (head := _FIRST_LETTERS.match(after)):
            both = before + after
            middle = tail.start() if len(head[0]) > len(tail[0]) else len(before) + head.end()
            found[at:] = [
                *_text(both[:middle], last.run),
                *found[at + 1 : -1],
                *_text(both[middle:], leaf.run),
            ]
    return found


def _text(text: str, run: Element) -> list[_Leaf]:
    return [_Leaf(Piece(Kind.TEXT, (text,), text), run)] if text else []


def _styled(leaves: Iterable[_Leaf], usual: object) -> Iterator[_Leaf]:
    """Puts a pair around the text of each other formatting. The pair runs on over spaces and atoms."""
    current, name, waiting = usual, "", list[_Leaf]()
    for leaf in (*leaves, None):
        if leaf and _suits_any_formatting(leaf):
            waiting.append(_Leaf(leaf.piece, is_attached=leaf.is_attached))
            continue
        wanted = formatting(leaf.run) if leaf and leaf.run is not None else usual
        if current not in (wanted, usual):
            yield _Leaf(Piece(Kind.CLOSE, (_Leave(),), name=name))
        yield from waiting
        if leaf and wanted not in (current, usual):
            name = "sup" if position(leaf.run) == "superscript" else "style"
            yield _Leaf(Piece(Kind.OPEN, (_Enter(leaf.run),), name=name))
        current, waiting = wanted, []
        yield from [leaf._replace(run=None)] if leaf else []


def _suits_any_formatting(leaf: _Leaf) -> bool:
    if leaf.piece.text == " " and leaf.run is not None:
        return value(leaf.run, "rPr", "u") in ("", "none")  # An underlined space can be seen.
    return leaf.piece.kind in (Kind.ATOM, Kind.BREAK)


def _as_one(group: list[Piece]) -> Piece:
    return replace(joined(group[0].kind, group), name=group[0].name) if group[1:] else group[0]


def _with_quotes_apart(pieces: Iterable[Piece]) -> list[Piece]:
    """A field that quotes a heading is translated alone, as that heading is, so that the two stay alike."""
    found: list[Piece] = []
    opened: list[int] = []
    for piece in pieces:
        if piece.kind is Kind.OPEN and piece.name == "field":
            opened.append(len(found))
        found.append(replace(piece, name="field") if piece.name == "quote" else piece)
        if piece.kind is Kind.CLOSE and piece.name in ("field", "quote") and opened:
            field = found[(at := opened.pop()) :]
            if piece.name == "quote":
                found[at:] = [replace(joined(Kind.ATOM, field), source=tuple(cut(field)))]
    return found
