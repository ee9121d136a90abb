"""HTML as pieces. Each keeps its own bytes, so nothing around the text is written anew."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from turbohtml import Token, TokenType, tokenize

from reorder_tf.formats.documents.cutting import cut
from reorder_tf.formats.documents.pieces import Kind, Piece
from reorder_tf.formats.documents.prose import LINE_END, TEMPLATE, limited, scanned
from reorder_tf.text.languages import base_code


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_CODE = _names("code kbd samp tt var math svg rp rt")
_KEPT = _CODE | _names("script style pre listing plaintext xmp textarea iframe noembed noframes noscript")
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_INLINE = _CODE | _names(
    "a abbr acronym b bdi bdo big cite data del dfn em font i img input ins mark nobr q ruby s small span "
    "strike strong sub sup time u wbr"
)
_ENDS_PARAGRAPH = _names(
    "address article aside blockquote details div dl fieldset figure footer form h1 h2 h3 h4 h5 h6 header hr "
    "main menu nav ol p pre section table ul"
)
# The elements that a start tag ends, whose own end tags may be left out.
_IMPLIED = {
    **dict.fromkeys(_ENDS_PARAGRAPH, _names("p")),
    **dict.fromkeys(("dd", "dt"), _names("p dd dt")),
    **dict.fromkeys(("td", "th"), _names("p td th")),
    **dict.fromkeys(("tbody", "tfoot"), _names("p td th tr thead tbody")),
    "tr": _names("p td th tr"),
    "li": _names("p li"),
    "option": _names("option"),
    "body": _names("head"),
}
_READ_ALOUD = _names("alt title placeholder aria-label aria-description")
_DESCRIBING = _names("description keywords og:title og:description twitter:title twitter:description")

_NO_TAG = " "
_SYNTAX = re.compile(rf"{TEMPLATE}|(?P<WRAP>(?<![ \t])[ \t]*[\r\n][ \t\r\n]*)")
ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""", re.ASCII)


class Language(str):
    """The value of a `lang` attribute, in the source of a tag whose text is translated."""


class _Element(NamedTuple):
    name: str
    is_kept: bool
    is_code: bool
    kind: Kind  # Of its end tag.


class HtmlReader:
    """It follows the open elements from one call to the next, since Markdown holds HTML in scraps."""

    def __init__(self) -> None:
        self._open = [_Element("", False, False, Kind.WALL)]
        self._counts: Counter[str] = Counter()
        self._language = ""

    @property
    def is_kept(self) -> bool:
        """Whether text must stay as it is here."""
        return self._open[-1].is_kept

    def enter(self) -> None:
        """Begins a block that has no tag, such as a paragraph of Markdown."""
        self._push(self._open[-1]._replace(name=_NO_TAG))

    def leave(self) -> None:
        """Ends that block, and whatever was left open in it."""
        self._end(_NO_TAG)

    def pieces(self, text: str, line: int = 1) -> Iterator[Piece]:
        for token, raw in tokens(text):
            at = line + token.line - 1 if token else line
            if token and token.type == TokenType.START_TAG:
                yield replace(self._start(token, raw), line=at)
            elif token and token.type == TokenType.END_TAG:
                yield Piece(self._end(token.tag or ""), (raw,), name=token.tag or "", line=at)
            elif not token or token.type != TokenType.TEXT or token.source:  # Such as a comment, or CDATA.
                yield Piece(Kind.ATOM, (raw,), line=at)
            elif self.is_kept:
                yield Piece(Kind.ATOM, (raw,), token.data or "", line=at)
            else:
                yield from scanned(raw, _SYNTAX, _decoded, at)

    def _start(self, token: Token, raw: str) -> Piece:
        name = token.tag or ""
        while self._open[-1].name in _IMPLIED.get(name, ()):
            self._pop()
        parent, is_refused = self._open[-1], self._is_refused(token)
        is_kept = parent.is_code or name in _KEPT or (parent.is_kept if is_refused is None else is_refused)
        if parent.is_code and parent.kind is not Kind.WALL:  # Such as the shapes of a picture.
            kind = Kind.ATOM
        elif name == "br":
            kind = Kind.ATOM if is_kept else Kind.BREAK
        elif name not in _INLINE or (parent.is_kept and not is_kept):
            kind = Kind.WALL
        else:
            kind = Kind.ATOM if name in _VOID else Kind.OPEN  # A pair without words becomes an atom.
        if name not in _VOID and not token.self_closing:
            end = Kind.CLOSE if kind is Kind.OPEN else kind
            self._push(_Element(name, is_kept, parent.is_code or name in _KEPT, end))
        elif kind is Kind.OPEN:
            kind = Kind.ATOM
        keeps_attributes = parent.is_kept if is_refused is None else is_refused
        return Piece(kind, (raw,) if keeps_attributes else tuple(_attributes(token, raw)), name=name)

    def _is_refused(self, token: Token) -> bool | None:
        """What the tag says of translating, if anything. Text in another language is meant to be in it."""
        language = base_code(token.attr("lang") or token.attr("xml:lang") or "")
        if token.tag in ("html", "body"):
            self._language = language or self._language
        if (stated := token.attr("translate")) is not None:
            return stated.lower() == "no"
        is_foreign = language and self._language and language != self._language
        return True if is_foreign or "notranslate" in (token.attr("class") or "").split() else None

    def _end(self, name: str) -> Kind:
        while self._counts[name]:
            if (element := self._pop()).name == name:
                return element.kind
        return Kind.WALL

    def _push(self, element: _Element) -> None:
        self._open.append(element)
        self._counts[element.name] += 1

    def _pop(self) -> _Element:
        self._counts[self._open[-1].name] -= 1
        return self._open.pop()


def tokens(text: str) -> Iterator[tuple[Token | None, str]]:
    """Each with its own characters. Those that the parser passes over have no token."""
    lines = [0, *(found.end() for found in LINE_END.finditer(text))]

    def located() -> Iterator[tuple[Token | None, int]]:
        yield None, 0
        yield from (
            (token, lines[token.line - 1] + token.col) for token in tokenize(text, capture_source=True)
        )
        yield None, len(text)

    for (token, start), (_, end) in pairwise(located()):
        if start < end:
            yield token, text[start:end]


def spell(_: Sequence[Piece], translation: list[Piece], quote: bool = False) -> list[Piece]:
    def escaped(piece: Piece) -> Piece:
        return replace(piece, source=(html.escape(piece.text, quote).replace("\xa0", "&nbsp;"),))

    return [escaped(piece) if piece.kind is Kind.TEXT else piece for piece in translation]


def _decoded(raw: str) -> str:
    return html.unescape(re.sub(r"[ \t\f]+", " ", raw))


def _attributes(token: Token, raw: str) -> Iterator[Any]:
    """The tag's source, with a passage for each value that a person reads or hears."""
    wanted = set() if token.tag in ("link", "style") else set(_READ_ALOUD)
    if token.tag == "meta" and (token.attr("name") or token.attr("property") or "").lower() in _DESCRIBING:
        wanted.add("content")
    if token.tag == "input" and (token.attr("type") or "").lower() in ("button", "reset", "submit"):
        wanted |= set() if token.attr("name") else {"value"}  # A named button's value is sent to a program.
    if token.tag in ("optgroup", "option", "track"):
        wanted.add("label")
    end = 0
    for found in ATTRIBUTE.finditer(raw, 1 + len(token.tag or "")):
        name, value = found[1].lower(), found[2]
        if not value or name not in (*wanted, "lang", "xml:lang"):
            continue
        yield raw[end : found.start(2)]
        quote, end = value[0] if value[0] in "\"'" else "", found.end()
        if name in wanted:
            inside = scanned(value.strip(quote), _SYNTAX, _decoded, token.line)
            yield from (quote or '"', *cut(limited(inside), partial(spell, quote=True)), quote or '"')
        else:
            yield Language(value)
    yield raw[end:]
