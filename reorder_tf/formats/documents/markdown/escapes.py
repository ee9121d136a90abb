"""Writes a translation as Markdown, with no more escapes than it needs."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reorder_tf.formats.documents.markdown.events import events
from reorder_tf.formats.documents.passage import sources
from reorder_tf.formats.documents.pieces import Kind, Piece

AS_HTML = {"Emphasis": "em", "Strong": "strong", "Strikethrough": "del"}

_ESCAPE = re.compile(r"\\[!-/:-@\[-`{-~]|&(?:\w{2,32}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});", re.ASCII)
_SIGNS = "*_`[]<~|$"
_BEGINS_A_BLOCK = re.compile(r"^( *)(?:(\d{1,9})(?=[.)](?: |$))|(?=[-+*:=#]+(?: |$)|[>|]|~~~))")


def decoded(raw: str) -> str:
    return _ESCAPE.sub(lambda found: found[0][1] if found[0][0] == "\\" else html.unescape(found[0]), raw)


def spell(source: Sequence[Piece], translation: list[Piece]) -> list[Piece]:
    """The plainest spelling that has the markup of the source, and no other."""
    raw = [piece.source[0] for piece in source if piece.kind is Kind.TEXT]
    bare = set(_ESCAPE.sub("", " ".join(raw)))
    strict = {sign: f"\\{sign}" for sign in _SIGNS}
    usual = strict | {decoded(escape): escape for text in raw for escape in _ESCAPE.findall(text)}
    usual = {sign: escape for sign, escape in usual.items() if len(sign) == 1 and sign not in bare}
    is_inside = source[0].kind is Kind.TEXT and bool(_BEGINS_A_BLOCK.match(raw[0]))  # As in `## 1. Start`.
    # Emphasis that touches both a word and a punctuation mark has no spelling but HTML's.
    for escapes, form in (usual, list), (usual | strict, list), (usual | strict, _with_html):
        written = form(_escaped(translation, escapes, not is_inside))
        if _markup(written) == _markup(form(source)):
            return written
    raise ValueError("its translation cannot be written with the same Markdown")


def _escaped(pieces: Sequence[Piece], escapes: dict[str, str], begins_line: bool) -> Iterator[Piece]:
    def escaped(found: re.Match[str]) -> str:
        is_ambiguous = _ESCAPE.match(found.string + "\\", found.start())
        return escapes.get(found[0]) or (f"\\{found[0]}" if is_ambiguous else found[0])

    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        if piece.kind is Kind.TEXT:
            text = re.sub(r"[\W_]|[^\0-\x7f]", escaped, piece.text)
            if begins_line:
                text = _BEGINS_A_BLOCK.sub(r"\g<0>\\", text)
            if (
                following and text.endswith("!") and next(sources([following]))[:1] == "["
            ):  # Or it is a picture.
                text = text[:-1] + "\\!"
            piece = replace(piece, source=(text,))
        begins_line = piece.kind is Kind.WRAP
        yield piece


def _with_html(pieces: Iterable[Piece]) -> list[Piece]:
    def tag(piece: Piece) -> tuple[str]:
        return (f"<{'/' * (piece.kind is Kind.CLOSE)}{AS_HTML[piece.name]}>",)

    return [replace(piece, source=tag(piece)) if piece.name in AS_HTML else piece for piece in pieces]


def _markup(pieces: Sequence[Piece]) -> Counter[str]:
    text = "".join(" " if piece.kind is Kind.WRAP else "".join(sources([piece])) for piece in pieces)
    return Counter(str(event[:3]) for event in events(f"a {text}") if event.kind != "Text")
