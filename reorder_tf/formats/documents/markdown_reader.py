"""Reads Markdown into pieces. Each keeps its own characters, so nothing around the text is written anew."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

from reorder_tf.formats.documents import markdown_syntax as syntax
from reorder_tf.formats.documents.cutting import LINK, cut, joined
from reorder_tf.formats.documents.html_reader import HtmlReader, escape
from reorder_tf.formats.documents.pieces import Kind, Piece, has_letters, limited, quoted
from reorder_tf.formats.documents.templates import CODE, MaskedText, reads_as_prose, with_unknown_syntax

STYLES = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}  # With their elements in HTML.
HEADING = "Heading"
ESCAPE = re.compile(r"\\[!-/:-@\[-`{-~]|&(?:\w{2,32}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});", re.ASCII)

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
    | Options.ENABLE_WIKILINKS
)
_IN_TEXT = re.compile(
    # Addresses, emoji, notes and citations, and words with a raised or lowered part.
    r"(?P<ATOM>\b(?:https?://|www\.)[^\s<]*[^\s<?!.,:;*_~'\")]|\B:[a-z0-9_+-]+:\B|\[[\^@][^\[\]]+\]"
    r"|\b\w+(?:\^\w+\^|~\w+~)\w*)"
    r"|(?P<OPEN>(?<![\w=^])(?:==|\^\^)(?=[^\s=^]|$))|(?P<CLOSE>(?<![\s=^])(?:==|\^\^)(?![\w=^]))"
)
# The row of a table or the item of a list, where the parser has found neither.
_STRAY_BLOCK = re.compile(r"\||:?-+:? *\||(?:[-*+]|#+|(?:\d\d?|[a-z#]|[ivx]+)[.)]) ")
_BEFORE_A_TERM = re.compile(r"\n(?:[^\s:].*\n){1,4}\s*:[ \t]")  # Several terms may share a definition.
_SENTENCE = re.compile(r"(?m)(?:\w+,? ){3}\w+[.!?](?: |$)")
_TITLE = re.compile(r""" (["'])([^\n\\]+)\1 *\)\Z""")
_LINKS = "Link", "Image"
_TEXT_LINKS = "Inline", "Reference", "Collapsed", "Shortcut"  # The others show their address.
_HOLDS_TEXT = "Paragraph", HEADING, "Item", "TableCell"
_KINDS = {
    **dict.fromkeys(("Code", "InlineMath", "FootnoteReference", "Link", "Image", "Label"), Kind.ATOM),
    "SoftBreak": Kind.WRAP,
    "HardBreak": Kind.BREAK,
}
_RULES = {"Code": CODE, "InlineMath": "formulas", "DisplayMath": "formulas", "Link": "addresses and symbols"}
_MOST_INDENTS = 4  # In MDX, each further level of indented content takes another parse.


class Event(NamedTuple):
    """What pulldown-cmark finds. A Start and its End both span the whole element."""

    kind: str  # Such as Text, Code, Start and End.
    tag: str  # Of a Start or an End.
    data: Any
    start: int
    end: int


class StatedLabel(str):
    """The end of `[text][label]`, for a link whose text was its label. `short` is that link as it stood."""

    short = ""


def events(text: str, resolve: Callable[[Any], tuple[str, str] | None] | None = None) -> list[Event]:
    """Parses a text. Offsets count characters, and `resolve` may give an unknown label an address."""
    found = list(limited(pyromark.events_with_range(text, options=_OPTIONS, broken_link_callback=resolve)))
    content, offsets = text.encode(), {0: 0}
    edges = {edge for _, span in found for edge in (span["start"], span["end"])}
    for before, after in pairwise(sorted({0, *edges})):
        offsets[after] = offsets[before] + len(content[before:after].decode())

    def converted(event: Any, span: Any) -> Event:
        kind, data = _named(event)
        tag, data = _named(data) if kind in ("Start", "End") else ("", data)
        return Event(kind, tag, data, offsets[span["start"]], offsets[span["end"]])

    return [converted(*pair) for pair in found]


def decoded(raw: str) -> str:
    """The text without its backslashes and entities."""
    return ESCAPE.sub(lambda found: found[0][1] if found[0][0] == "\\" else html.unescape(found[0]), raw)


class MarkdownReader:
    """Masks what the dialects add to Markdown, and has a CommonMark parser read the rest."""

    def __init__(self, text: str, is_mdx: bool) -> None:
        self._text = MaskedText(text, syntax.MDX_TABLE if is_mdx else syntax.TABLE)
        if not is_mdx and any(span.syntax.name == syntax.MODULE for span in self._text.spans):
            self._text, is_mdx = MaskedText(text, syntax.MDX_TABLE), True
        self._is_mdx, self._html = is_mdx, HtmlReader()
        self._labels = {
            _label_key(text[span.start + 1 : text.index("]", span.start)])
            for span in self._text.spans
            if span.syntax.name == syntax.DEFINITION
        }

    def pieces(self) -> list[tuple[Piece, bool]]:
        """Each piece, and whether it is in a block of HTML. An attribute list joins the tag before it."""
        found: list[tuple[Piece, bool]] = []
        for piece, is_html in limited(self._pieces()):
            last = found[-1][0] if found and piece.name == syntax.ATTRIBUTES else None
            if last and last.kind is Kind.CLOSE:
                found[-1] = replace(joined(Kind.CLOSE, [last, piece]), name=last.name), is_html
                continue
            if last and last.kind is Kind.TEXT:
                found[-1] = with_unknown_syntax(last, piece.source[0]), is_html
            found.append((piece, is_html))
        return found

    def _pieces(self) -> Iterator[tuple[Piece, bool]]:
        text, before = self._text, ""
        for event, start, end in _partition(self._joined(self._events()), text):
            if self._is_html(event):
                yield from ((one, event.kind != "InlineHtml") for one in self._html.pieces(text, start, end))
                continue
            # A heading or an item that a mask has made is no block of the page.
            is_masked = not text.original.startswith(text.masked[event.start : event.start + 1], event.start)
            if event.tag in _HOLDS_TEXT and not is_masked:
                (self._html.enter if event.kind == "Start" else self._html.leave)()
            shown = event._replace(tag="") if is_masked and event.tag == HEADING else event
            for piece in self._of_event(shown, start, end, before):
                yield from ((one, False) for one in self._within_html(piece))
            before = before if event.kind == "Gap" else event.tag or event.kind

    def _within_html(self, piece: Piece) -> Iterable[Piece]:
        """A masked tag opens or closes its element, and an open element such as <kbd> keeps its text."""
        if piece.name == syntax.HTML:
            tag = MaskedText(piece.source[0], syntax.TAG_TABLE, piece.line)
            return self._html.pieces(tag, 0, len(tag.masked))
        if self._html.rule and piece.kind is not Kind.BOUNDARY:
            return [replace(piece, kind=Kind.ATOM, rule=self._html.rule, doubt="")]
        return [piece]

    def _is_html(self, event: Event) -> bool:
        """CommonMark ends HTML at a blank line, and takes the indented rest for code. Others do not."""
        if event.kind == "HtmlBlock":  # In a quotation, the marks of its lines would be read as its text.
            text = self._text.masked
            is_quoted = ">" in text[text.rfind("\n", 0, event.start) + 1 : event.start]
            return not (is_quoted and "\n" in text[event.start : event.end].strip())
        return event.kind == "InlineHtml" or (event.kind == "CodeBlock" and self._html.is_in_text)

    def _of_event(self, event: Event, start: int, end: int, before: str) -> Iterable[Piece]:
        text = self._text
        if event.kind == "Text":
            pieces = list(text.prose(start, end, _IN_TEXT, decoded))
            if before in ("SoftBreak", "Paragraph") and _STRAY_BLOCK.match(text.masked, start, end):
                pieces[0] = with_unknown_syntax(pieces[0], text.original[start:end])
            return pieces
        if event.kind == "Gap":
            return text.pieces(start, end, lambda start, end: [text.piece(Kind.BOUNDARY, start, end)])
        if _is_inline(event):
            kind = Kind.OPEN if event.kind == "Start" else Kind.CLOSE
            piece = text.piece(kind, start, end, LINK if event.tag in _LINKS else event.tag)
            is_link_end = kind is Kind.CLOSE and event.tag in _LINKS
            return [replace(piece, source=self._link_end(event, start, end)) if is_link_end else piece]
        if event.kind == "CodeBlock":
            return [self._indented(start, end)]
        if event.kind == "HtmlBlock":
            words = re.sub(r"<[^<>]*>|>", "", text.original[start:end])
            return [replace(text.piece(Kind.BOUNDARY, start, end), text=words)]
        ends_term = event.kind == "SoftBreak" and _BEFORE_A_TERM.match(text.original, end - 1)
        kind = Kind.BOUNDARY if ends_term else _KINDS.get(event.kind, Kind.BOUNDARY)
        piece = text.piece(kind, start, end, event.tag, _RULES.get(event.kind, ""))
        return [replace(piece, text=piece.source[0] if event.kind == "Label" else piece.text.strip("`<>"))]

    def _indented(self, start: int, end: int) -> Piece:
        """A block of code, with a doubt if it reads as prose or if a fence in it is never closed."""
        text = self._text
        piece = text.piece(Kind.BOUNDARY, start, end, rule=CODE)
        if _SENTENCE.search(code := text.masked[start:end]) and reads_as_prose(code):
            return replace(piece, doubt=f"{quoted(piece.text)} is indented as code is")
        doubts = (one.doubt for one in text.pieces(start, end, lambda *_: ()) if one.rule == CODE)
        return replace(piece, doubt=next(filter(None, doubts), ""))

    def _link_end(self, link: Event, start: int, end: int) -> tuple[Any, ...]:
        """The source of what follows a link's text, with a passage for its title."""
        text = self._text
        if link.data:
            stated = StatedLabel(f"][{link.data}]")
            stated.short = text.original[link.start : link.end]
            return (stated,)
        title = _TITLE.search(text.masked, start, end)
        if not (title and reads_as_prose(title[2])):  # Some sites take a picture's size from its title.
            return (text.original[start:end],)
        words = cut(text.prose(*title.span(2), _IN_TEXT, decoded), partial(escape, quote=True))
        return text.original[start : title.start(2)], *words, text.original[title.end(2) : end]

    def _events(self) -> list[Event]:
        """MDX has no indented code. So there we turn the indent of such a block into the marks of lists."""
        view = self._text.masked
        for _ in range(_MOST_INDENTS):
            found = events(view, self._address)
            indented = (event.start for event in found if event[:3] == ("Start", "CodeBlock", "Indented"))
            if not self._is_mdx or (dedented := _as_lists(view, indented)) == view:
                break
            view = dedented
        return found

    def _address(self, link: Any) -> tuple[str, str] | None:
        """`[text][label]` is always a link, since another file may define it. `[text]` must be defined."""
        is_link = link["link_type"] != "Shortcut" or _label_key(link["reference"]) in self._labels
        return ("", "") if is_link else None

    def _joined(self, parsed: Iterable[Event]) -> list[Event]:
        """Texts that touch become one event, and so does an element that has no text to translate."""
        text = self._text.masked
        found: list[Event] = []
        starts: list[int] = []
        for event in parsed:
            if event.kind == "Text" and found[-1].kind == "Text":
                found[-1] = found[-1]._replace(end=event.end)
            elif event.kind == "Text":  # The parser leaves out the backslash of an escape.
                found.append(event._replace(start=event.start - text.endswith("\\", 0, event.start)))
            elif event.kind == "End":
                at = starts.pop()
                link_type = found[at].data["link_type"] if event.tag in _LINKS else _TEXT_LINKS[0]
                link_type = str(link_type).removesuffix("Unknown")
                if event.tag in ("CodeBlock", "HtmlBlock") or link_type not in _TEXT_LINKS:
                    found[at:] = [Event(event.tag, "", None, event.start, event.end)]
                elif link_type in ("Collapsed", "Shortcut"):
                    found.append(end := self._end_with_label(event, found[at:], link_type))
                    if "`" in (end.data or ""):  # Python-Markdown would not find it as a stated label.
                        found[at:] = [Event("Label", "", None, end.start, end.end)]
                else:
                    found.append(event._replace(data=None))
            else:
                starts += [len(found)] if event.kind == "Start" else []
                found.append(event)
        return found

    def _end_with_label(self, link: Event, inside: list[Event], link_type: str) -> Event:
        """The End of `[label]` or `[label][]`, which holds the label if translating will change the text."""
        text = self._text
        changes = any(has_letters(text.masked[one.start : one.end]) for one in inside if one.kind == "Text")
        label = text.original[link.start : link.end].removesuffix("[]").removeprefix("!")[1:-1]
        # The parser's span of `[label][]` may end before the `[]`.
        missed = 2 if link_type == "Collapsed" and text.masked.startswith("[]", link.end) else 0
        return link._replace(data=_label(label) if changes else None, end=link.end + missed)


def _named(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _label(raw: str) -> str:
    return " ".join(re.sub(r"\n[ >]*", " ", raw).split())


def _label_key(raw: str) -> str:
    return _label(raw).replace("`", "").casefold()


def _is_inline(event: Event) -> bool:
    return event.tag in (*STYLES, *_LINKS)


def _as_lists(text: str, starts: Iterable[int]) -> str:
    """The text with `- - ` for the indent of each line that holds one of these offsets."""
    parts, end = [], 0
    for start in starts:
        line = text.rfind("\n", 0, start) + 1
        width = (start - line) // 2 * 2 if not text[line:start].strip(" ") else 0
        parts += [text[end:line], "- " * (width // 2)]
        end = line + width
    return "".join([*parts, text[end:]])


def _partition(found: list[Event], text: MaskedText) -> Iterator[tuple[Event, int, int]]:
    """Gives each event the start and end of its own characters. With the gaps, they make the whole text."""
    cursor, gap = 0, Event("Gap", "", None, len(text.masked), len(text.masked))
    for event, following in pairwise([*found, gap, gap]):
        is_line_end = event.kind in ("SoftBreak", "HardBreak")
        start, end = max(event.start, cursor), event.end
        if event.tag and not _is_inline(event):  # A block's marks are the gaps between its contents.
            start = end = cursor
        elif event.kind == "End" or is_line_end:
            start = cursor
        if _is_inline(event) and event.kind == "Start":
            end = following.start if following.kind != "End" else start + 1
        elif is_line_end and following.kind != "End":  # It takes in the indent of the next line.
            end = following.start
        if cursor < start:
            start = text.after_span(start)
            yield gap, cursor, start
        cursor = text.after_span(max(start, end))
        yield event, start, cursor
