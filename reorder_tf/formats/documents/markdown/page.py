"""A Markdown file as pieces. Each keeps its own bytes, so nothing around the text is written anew."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

from reorder_tf.formats.documents.cutting import LINK, Part, cut
from reorder_tf.formats.documents.html import reader
from reorder_tf.formats.documents.markdown.anchors import with_anchors
from reorder_tf.formats.documents.markdown.escapes import AS_HTML, decoded, spell
from reorder_tf.formats.documents.markdown.events import Event, events
from reorder_tf.formats.documents.passage import sources
from reorder_tf.formats.documents.pieces import Kind, Piece, has_letters
from reorder_tf.formats.documents.prose import TEMPLATE, limited, passages_among, read_marked, scanned

_SYNTAX = re.compile(
    rf"{TEMPLATE}|(?P<WALL2>^(?:!!!|\?\?\?|:::|\{{:|\[TOC\]$).*)"  # Directives of other dialects.
    r"|(?P<ATOM2>\b(?:https?://|www\.)[^\s<]*[^\s<?!.,:;*_~'\")]|\B:[a-z0-9_+-]+:\B)"  # Addresses and emoji.
)
_LINKS = "Link", "Image"
_TEXT_LINKS = "Inline", "Reference", "Collapsed", "Shortcut"  # The others show their address.
_HOLDS_TEXT = "Paragraph", "Heading", "Item", "TableCell"
_KINDS = {
    **dict.fromkeys(("Code", "InlineMath", "FootnoteReference", "Link"), Kind.ATOM),
    "SoftBreak": Kind.WRAP,
    "HardBreak": Kind.BREAK,
}


class Markdown:
    def __init__(self, text: str, mark: str = "") -> None:
        self._text, self._mark = text, mark
        self._parts: list[Part] = []
        for is_html, run in groupby(limited(_pieces(text)), lambda found: found[0]):
            self._parts += cut((piece for _, piece in run), reader.spell if is_html else spell)
        self.passages = list(passages_among(self._parts))

    @classmethod
    def read(cls, path: Path, encoding: str) -> "Markdown":
        mark, text = read_marked(path, encoding)
        return cls(text, mark)

    def saved(self, language: str) -> bytes:
        return (self._mark + with_anchors(self._text, "".join(sources(self._parts)))).encode()


def _pieces(text: str) -> Iterator[tuple[bool, Piece]]:
    """Each, and whether it is in a block of HTML."""
    html, line = reader.HtmlReader(), 1
    for event, raw in _spans(text):
        is_quoted = raw.count("\n>") + raw.count("\n >")  # Its marks would be read as the HTML's text.
        if event.kind == "InlineHtml" or (event.kind == "HtmlBlock" and not is_quoted):
            yield from ((event.kind == "HtmlBlock", piece) for piece in html.pieces(raw, line))
        else:
            if event.tag in _HOLDS_TEXT:
                (html.enter if event.kind == "Start" else html.leave)()
            for piece in _of_event(event, raw, line):
                is_kept = html.is_kept and piece.kind is not Kind.WALL
                yield False, replace(piece, kind=Kind.ATOM) if is_kept else piece
        line += raw.count("\n")


def _of_event(event: Event, raw: str, line: int) -> Iterator[Piece]:
    if event.kind == "Text":
        yield from scanned(raw, _SYNTAX, decoded, line)
    elif _is_inline(event):
        kind = Kind.OPEN if event.kind == "Start" else Kind.CLOSE
        # A link whose text is its label must now state that label.
        source = f"][{event.data}]" if kind is Kind.CLOSE and event.data else raw
        yield Piece(kind, (source,), name=LINK if event.tag in _LINKS else event.tag, line=line)
    else:
        is_read = event.kind in ("Code", "InlineMath", "Link")
        yield Piece(_KINDS.get(event.kind, Kind.WALL), (raw,), raw.strip("`<>") * is_read, line=line)


def _is_inline(event: Event) -> bool:
    return event.tag in (*AS_HTML, *_LINKS)


def _spans(text: str) -> Iterator[tuple[Event, str]]:
    """Events, each with its own characters. Together they are the whole text."""
    content, cursor = text.encode(), 0
    last = Event("Gap", "", None, len(content), len(content))
    for event, following in pairwise([*_joined(text, content), last, last]):
        is_line_end = event.kind in ("SoftBreak", "HardBreak")
        start, end = max(event.start, cursor), event.end
        if event.tag and not _is_inline(event):  # A block's marks are the gaps between its contents.
            start = end = cursor
        elif event.kind == "End" or is_line_end:
            start = cursor
        if _is_inline(event) and event.kind == "Start":
            end = following.start if following.kind != "End" else start + 1
        elif is_line_end and following.kind != "End":  # With the next line's indent.
            end = following.start
        if cursor < start:
            yield last, content[cursor:start].decode()
        yield event, content[start:end].decode()
        cursor = max(start, end)


def _joined(text: str, content: bytes) -> list[Event]:
    """Texts that touch are one event, and so is an element that has no text of its own to translate."""
    found: list[Event] = []
    starts: list[int] = []
    for event in events(text):
        if event.kind == "Text" and found[-1].kind == "Text":
            found[-1] = found[-1]._replace(end=event.end)
        elif event.kind == "Text":  # It leaves out the backslash of an escape.
            found.append(
                event._replace(start=event.start - (content[event.start - 1 : event.start] == b"\\"))
            )
        elif event.kind == "End":
            at = starts.pop()
            start = found[at]
            link_type = start.data["link_type"] if event.tag in _LINKS else _TEXT_LINKS[0]
            if event.tag in ("CodeBlock", "MetadataBlock", "HtmlBlock") or link_type not in _TEXT_LINKS:
                found[at:] = [Event(event.tag, "", None, event.start, event.end)]
            elif link_type in ("Collapsed", "Shortcut"):
                texts = (content[one.start : one.end].decode() for one in found[at:] if one.kind == "Text")
                label = start.data["id"] if any(map(has_letters, texts)) else None
                found.append(event._replace(data=label, end=event.end + _missed(content, event, link_type)))
            else:
                found.append(event)
        else:
            starts += [len(found)] * (event.kind == "Start")
            found.append(event)
    return found


def _missed(content: bytes, link: Event, link_type: str) -> int:
    """The parser's span of `[label][]` ends before the `[]`."""
    return 2 * (link_type == "Collapsed" and content[link.end : link.end + 2] == b"[]")
