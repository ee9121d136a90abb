"""A Markdown or MDX file, whose translations are written with no more escapes than they need."""

import html
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from urllib.parse import unquote

from reorder_tf.formats.documents import html_reader
from reorder_tf.formats.documents.cutting import LINK, cut
from reorder_tf.formats.documents.markdown_reader import (
    ESCAPE,
    HEADING,
    STYLES,
    MarkdownReader,
    StatedLabel,
    decoded,
    events,
)
from reorder_tf.formats.documents.passage import Part, Passage, leaves, sources
from reorder_tf.formats.documents.pieces import Kind, Piece
from reorder_tf.formats.documents.prose import Expected, Prose, blocks_of, markup, text_of

_SIGNS = "*_`[]<~|$"
_BEGINS_A_BLOCK = re.compile(r"^( *)(?:(\d{1,9})(?=[.)](?: |$))|(?=[-+*:=]+(?: |$)|[>|#]|~~~))")
_UNSAFE_START = re.compile(r"[-+<>{#:!?/%@^=|~;&.]|\w{1,3}[.)](?: |$)")
_LINK_TO_HEADING = re.compile(r"""(?:\]\(|\]: *|href=["'])#([^\s)"'<>{}]+)""")
_STATED_ID = re.compile(r"\\?\{[^{}]*#")


class Markdown(Prose):
    """A file that imports or exports anything is MDX, whatever `is_mdx` says."""

    def __init__(self, text: str, is_mdx: bool = False) -> None:
        self._is_mdx = is_mdx
        self._linked = {_heading_key(name): name for name in map(unquote, _LINK_TO_HEADING.findall(text))}
        parts: list[Part] = []
        for is_html, run in groupby(MarkdownReader(text, is_mdx).pieces(), lambda found: found[1]):
            parts += cut((piece for piece, _ in run), html_reader.escape if is_html else _escape)
        super().__init__(parts)

    def _write(self, language: str) -> tuple[bytes, list[Expected]]:
        parts = list(self._with_anchors())
        return _with_short_links(parts, language).encode(), list(blocks_of(parts, language))

    def _read_again(self, content: bytes) -> Iterator[Hashable]:
        reader = MarkdownReader(content.decode(), self._is_mdx)
        return (block.shape for block in blocks_of(piece for piece, _ in reader.pieces()))

    def _with_anchors(self) -> Iterator[Part]:
        """A heading's words make its name. So one that the file links to gets an anchor of its old name."""
        old_names, new_names = Counter[str](), Counter[str]()
        heading: list[Part] | None = None
        for part in self._parts:
            is_edge = isinstance(part, Piece) and part.name == HEADING
            if heading is not None and not is_edge:
                heading.append(part)
                continue
            if heading is not None:
                old = _numbered("".join(map(_words, heading)), old_names)
                new = _numbered("".join(map(_words, leaves(heading))), new_names)
                needs_anchor = old != new and old in self._linked and not _STATED_ID.search(text_of(heading))
                yield from _anchored(heading, self._linked[old]) if needs_anchor else heading
            heading = [] if is_edge and heading is None else None
            yield part


def _with_short_links(parts: Iterable[Part], language: str) -> str:
    """The text to write. A link whose text has not changed need not state its label."""
    written: list[str] = []
    for raw in filter(None, sources(parts)):
        if isinstance(raw, StatedLabel):
            opening = raw.short.removesuffix("[]")[:-1]
            if "".join(written[-len(opening) :]).endswith(opening):
                raw = raw.short.removeprefix(opening)
        written.append(raw)
    return text_of(written, language)


def _numbered(words: str, earlier: Counter[str]) -> str:
    """The key of a heading, with a number if earlier ones have the same words."""
    earlier[key := _heading_key(words)] += 1
    return f"{key}{earlier[key] - 1 or ''}"


def _heading_key(name: str) -> str:
    """Sites differ in what they make of a heading's spaces and signs, so we compare the rest."""
    return re.sub(r"[\W_]", "", name.lower())


def _words(part: Part) -> str:
    return part.words if isinstance(part, Passage) else part.text * (part.kind is not Kind.BOUNDARY)


def _anchored(heading: list[Part], name: str) -> list[Part]:
    """The anchor follows the last word, so that a closing `#` or an attribute list still ends the line."""
    closes = (isinstance(part, Piece) and part.kind is Kind.CLOSE for part in heading)
    seen = [at for at, is_closing in enumerate(closes) if is_closing or _words(heading[at]).strip()]
    end = seen[-1] + 1 if seen else len(heading)
    anchor = markup(f'<a id="{html.escape(name)}">', Kind.OPEN), markup("</a>", Kind.CLOSE)
    return [*heading[:end], *anchor, *heading[end:]]


def _escape(source: Sequence[Piece], translation: list[Piece]) -> list[Piece]:
    """Escapes a translation as little as will give it the markup of the source, and no other."""
    raw = [piece.source[0] for piece in source if piece.kind is Kind.TEXT]
    bare = set(ESCAPE.sub("", " ".join(raw)))
    strict = {sign: f"\\{sign}" for sign in _SIGNS}
    usual = strict | {decoded(escape): escape for text in raw for escape in ESCAPE.findall(text)}
    usual = {sign: escape for sign, escape in usual.items() if len(sign) == 1 and sign not in bare}
    is_inside = source[0].kind is Kind.TEXT and bool(_BEGINS_A_BLOCK.match(raw[0]))  # As in `## 1. Start`.
    # Emphasis that touches both a word and a punctuation mark has no spelling but HTML's.
    for escapes, form in (usual, list), (usual | strict, list), (usual | strict, _with_html):
        written = form(_escaped(list(_with_safe_lines(translation)), escapes, not is_inside))
        if _markup(written) == _markup(form(source)):
            return written
    raise ValueError("its translation cannot be written with the same Markdown")


def _with_safe_lines(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Some dialect takes any line that begins with a sign or a tag for a block, so no line may begin so."""
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        is_soft = all(leaf.kind is Kind.WRAP for leaf in leaves([piece]))
        is_risky = is_soft and following and _UNSAFE_START.match(text_of([following]))
        yield Piece(Kind.TEXT, (" ",), " ") if is_risky else piece


def _escaped(pieces: Sequence[Piece], escapes: dict[str, str], begins_line: bool) -> Iterator[Piece]:
    def escaped(found: re.Match[str]) -> str:
        is_ambiguous = ESCAPE.match(found.string + "\\", found.start())
        return escapes.get(found[0]) or (f"\\{found[0]}" if is_ambiguous else found[0])

    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        if piece.kind is Kind.TEXT:
            text = re.sub(r"[\W_]|[^\0-\x7f]", escaped, piece.text)
            if begins_line:
                text = _BEGINS_A_BLOCK.sub(r"\g<0>\\", text)
            if following and text.endswith("!") and text_of([following]).startswith("["):
                text = text[:-1] + "\\!"  # Or else the link would be a picture.
            piece = replace(piece, source=(text,))
        begins_line = piece.kind is Kind.WRAP
        yield piece


def _with_html(pieces: Iterable[Piece]) -> list[Piece]:
    def as_tag(piece: Piece) -> Piece:
        return markup(f"<{'/' * (piece.kind is Kind.CLOSE)}{STYLES[piece.name]}>", piece.kind)

    return [as_tag(piece) if piece.name in STYLES else piece for piece in pieces]


def _markup(pieces: Sequence[Piece]) -> Counter[tuple[str, str]]:
    """The elements that the parser finds in a passage, whose atoms and addresses we simplify first."""

    def simplified(piece: Piece) -> str:
        if piece.kind is Kind.TEXT or piece.name in STYLES:
            return next(leaves([piece])).source[0]
        if piece.name == LINK and not text_of([piece]).startswith("<"):
            return text_of([piece]) if piece.kind is Kind.OPEN else "](a)"
        return " " if piece.kind is Kind.WRAP else ".."

    line = "a " + "".join(map(simplified, pieces))
    return Counter((event.kind, event.tag) for event in events(line) if event.kind != "Text")
