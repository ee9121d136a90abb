"""Reads HTML into pieces. Each keeps its own characters, so nothing around the text is written anew."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from turbohtml import Token, TokenType, tokenize

from reorder_tf.formats.documents.cutting import ICONS, cut
from reorder_tf.formats.documents.pieces import LINE_END, Kind, Piece, has_letters, limited
from reorder_tf.formats.documents.prose import Language
from reorder_tf.formats.documents.templates import CODE, MaskedText
from reorder_tf.text.languages import base_code


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# An icon font draws a name such as `delete` as a picture. Other fonts than Google's have no fixed class.
_ICON_FONT = re.compile(r"(?i)(?<![\w-])(?:material|google)[- ](?:icons|symbols)\b")
_ICON_CLASS, _ICON_NAME = re.compile(r"(?:icon|symbol)s?(?:\s|$)"), re.compile(r"\s*[a-z][a-z\d_]*\s*</")
# The elements whose text stays whatever they say of translating, each with the name of its rule.
_KEPT = {
    **dict.fromkeys(_names("code kbd samp tt var pre listing plaintext xmp script style"), CODE),
    **dict.fromkeys(_names("iframe noembed noframes"), "frames"),
    **dict.fromkeys(_names("rp rt"), "ruby"),
    "math": "formulas",
    "svg": "pictures",
    "textarea": "values of forms",
}
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_INLINE = _names(
    "a abbr acronym b bdi bdo big button cite code data del dfn em font i img input ins kbd label mark math "
    "nobr output q rp rt ruby s samp small span strike strong sub sup svg time tt u var wbr"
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
_READ_ALOUD = _names("alt title placeholder aria-label aria-description aria-placeholder aria-valuetext")
_DESCRIBING = _names("description keywords og:title og:description twitter:title twitter:description")

_NO_TAG = " "
_SYNTAX = re.compile(r"(?P<WRAP>(?<![ \t])[ \t]*[\r\n][ \t\r\n]*)|(?P<ATOM>`[^`]+`)")
_ENTITY = re.compile(r"&#?\w+;")
# The tokenizer reads the inside of these as raw text. But <noscript> holds HTML, and <script/> nothing.
_NOSCRIPT = re.compile(r"(?i)(?<=<)noscript|(?<=</)noscript")
_EMPTY_IN_XML = re.compile(r"(?<=<)(?:script|style|title|textarea|iframe)(?=(?:\s[^<>]*)?/>)")
ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""", re.ASCII)


class _Element(NamedTuple):
    name: str
    end_kind: Kind
    rule: str = ""  # The rule that keeps its text, if one does.
    is_final: bool = False  # Whether that rule holds even for a child with translate="yes".


class HtmlReader:
    """It remembers the open elements from one call to the next, since Markdown holds HTML in fragments."""

    def __init__(self, is_xml: bool = False) -> None:
        self._is_xml = is_xml
        self._open = [_Element("", Kind.BOUNDARY)]
        self._counts: Counter[str] = Counter()
        self._language = ""

    @property
    def rule(self) -> str:
        """The rule that keeps text as it is at this place, if one does."""
        return self._open[-1].rule

    @property
    def is_in_text(self) -> bool:
        """Whether the innermost open element is a paragraph, a list or a table."""
        return self._open[-1].name in _names("p ul ol li dl dd table thead tbody tr td th")

    def enter(self) -> None:
        """Begins a block that has no tag, such as a paragraph of Markdown."""
        self._push(self._open[-1]._replace(name=_NO_TAG))

    def leave(self) -> None:
        """Ends that block, and whatever was left open in it."""
        self._end(_NO_TAG)

    def pieces(self, text: MaskedText, first: int, last: int) -> Iterator[Piece]:
        """The pieces of the HTML between these two offsets."""
        for token, start, end in self.tokens(text.masked, first, last):
            if token and token.type == TokenType.START_TAG:
                yield self._start(token, text, start, end)
            elif token and token.type == TokenType.END_TAG:
                yield text.piece(self._end(token.tag or ""), start, end, token.tag or "")
            elif not token or token.type != TokenType.TEXT or token.source:
                yield text.piece(Kind.ATOM, start, end)  # Such as a comment.
            elif self.rule:
                piece = text.piece(Kind.ATOM, start, end, rule=self.rule)
                yield replace(piece, text=html.unescape(piece.text))
            else:
                yield from _prose(text, start, end)

    def tokens(self, text: str, first: int, last: int) -> Iterator[tuple[Token | None, int, int]]:
        """Each token with its start and end. Characters that the tokenizer passes over have no token."""
        fragment = _NOSCRIPT.sub(_renamed, text[first:last])
        fragment = _EMPTY_IN_XML.sub(_renamed, fragment) if self._is_xml else fragment
        lines = [first, *(first + found.end() for found in LINE_END.finditer(fragment))]

        def located() -> Iterator[tuple[Token | None, int]]:
            yield None, first
            for token in tokenize(fragment, capture_source=True):
                yield token, lines[token.line - 1] + token.col
            yield None, last

        return ((token, start, end) for (token, start), (_, end) in pairwise(located()) if start < end)

    def _start(self, token: Token, text: MaskedText, start: int, end: int) -> Piece:
        name = token.tag or ""
        while self._open[-1].name in _IMPLIED.get(name, ()):
            self._pop()
        parent, stated = self._open[-1], self._stated_rule(token)
        tag_rule = parent.rule if stated is None else stated
        is_icon = _is_icon(token, text.masked, end)
        final_rule = ICONS if is_icon else _KEPT.get(name, "")
        final_rule = parent.rule if parent.is_final else final_rule
        rule = final_rule or tag_rule
        # A custom element may be a block or a part of a sentence, and only its place tells.
        is_inline = name in _INLINE or is_icon or ("-" in name and _follows_a_word(text.masked, start))
        if parent.is_final and parent.end_kind is not Kind.BOUNDARY:  # Such as the shapes of a picture.
            kind = Kind.ATOM
        elif name == "br":
            kind = Kind.ATOM if rule else Kind.BREAK
        elif not is_inline or (parent.rule and not rule):
            kind = Kind.BOUNDARY
        else:
            kind = Kind.ATOM if name in _VOID or token.self_closing else Kind.OPEN
        if name not in _VOID and not token.self_closing:
            self._push(_Element(name, Kind.CLOSE if kind is Kind.OPEN else kind, rule, bool(final_rule)))
        piece = text.piece(kind, start, end, name)
        if tag_rule:
            return piece
        source = list(_attributes(token, text, start, end))
        if name == "option" and token.attr("value") is None and not token.self_closing:
            source[-1:] = self._with_value(source[-1], text, end)
        elif name == "input" and _is_button(token) and token.attr("name"):
            piece = replace(piece, text=token.attr("value") or "", rule="values of forms")
        return replace(piece, source=tuple(source))

    def _with_value(self, tag_end: str, text: MaskedText, start: int) -> list[str]:
        """A form sends the text of an <option> that has no value, so that text becomes its value."""
        end = text.masked.find("<", start)
        end = end if end >= 0 else len(text.masked)
        words = " ".join(text.original[start:end].split())
        if text.masked[start:end] != text.original[start:end] or not has_letters(words):
            self._open[-1] = self._open[-1]._replace(rule="values of forms")
            return [tag_end]
        return [tag_end[:-1], ' value="', words.replace('"', "&quot;"), '">']

    def _stated_rule(self, token: Token) -> str | None:
        """The rule by which a tag keeps its text: empty for translate="yes", and None if it is silent."""
        stated_language = token.attr("lang") or token.attr("xml:lang") or ""
        language = base_code(stated_language.strip("."))  # Dots mask a template's tag.
        if token.tag in ("html", "body"):
            self._language = language or self._language
        if (stated := token.attr("translate")) is not None:
            return "marked not to translate" if stated.lower() == "no" else ""
        if "notranslate" in (token.attr("class") or "").split():
            return "marked not to translate"
        return "other languages" if language and self._language and language != self._language else None

    def _end(self, name: str) -> Kind:
        while self._counts[name]:
            if (element := self._pop()).name == name:
                return element.end_kind
        return Kind.BOUNDARY

    def _push(self, element: _Element) -> None:
        self._open.append(element)
        self._counts[element.name] += 1

    def _pop(self) -> _Element:
        self._counts[self._open[-1].name] -= 1
        return self._open.pop()


def escape(source: Sequence[Piece], translation: list[Piece], quote: bool = False) -> list[Piece]:
    """Escapes a translation. A character that the source always writes as an entity gets that entity."""
    raw = " ".join(piece.source[0] for piece in source if piece.kind is Kind.TEXT)
    bare = set(_ENTITY.sub("", raw))
    entities = {html.unescape(entity): entity for entity in _ENTITY.findall(raw)}
    escapes = {sign: html.escape(sign, quote) for sign in "&<>\"'"}
    escapes |= {sign: entity for sign, entity in entities.items() if len(sign) == 1 and sign not in bare}
    table = str.maketrans(escapes)

    def escaped(text: str) -> str:
        """An entity that XHTML defines for itself has not been decoded, and must not be escaped."""
        parts = re.split(f"({_ENTITY.pattern})", text)
        return "".join(part if entities.get(part) == part else part.translate(table) for part in parts)

    return [
        replace(one, source=(escaped(one.text),)) if one.kind is Kind.TEXT else one for one in translation
    ]


def _renamed(name: re.Match[str]) -> str:
    return "x" * len(name[0])


def _prose(text: MaskedText, start: int, end: int) -> Iterator[Piece]:
    return text.prose(start, end, _SYNTAX, lambda raw: html.unescape(re.sub(r"[ \t\f]+", " ", raw)))


def _follows_a_word(text: str, start: int) -> bool:
    return has_letters(text[max(start - 3, 0) : start].rpartition(">")[2])


def _is_icon(token: Token, text: str, end: int) -> bool:
    name, classes = token.tag or "", token.attr("class") or ""
    if name.rpartition("-")[2] == "icon" or _ICON_FONT.search(f"{classes} {token.attr('style')}"):
        return True
    is_decoration = _ICON_CLASS.search(classes) or token.attr("aria-hidden") == "true"
    return bool(name in ("i", "span") and is_decoration and _ICON_NAME.match(text, end))


def _is_button(token: Token) -> bool:
    return (token.attr("type") or "").lower() in ("button", "reset", "submit")


def _attributes(token: Token, text: MaskedText, start: int, end: int) -> Iterator[Any]:
    """The source of a tag, with passages for the values that a person reads or hears."""
    wanted = set() if token.tag in ("link", "style") else set(_READ_ALOUD)
    if token.tag == "meta" and (token.attr("name") or token.attr("property") or "").lower() in _DESCRIBING:
        wanted.add("content")
    if token.tag == "input" and _is_button(token) and not token.attr("name"):
        wanted.add("value")  # The value of a named button is sent to a program.
    if token.tag in ("optgroup", "option", "track"):
        wanted.add("label")
    for found in ATTRIBUTE.finditer(text.masked, start + 1 + len(token.tag or ""), end):
        name, value, (first, last) = found[1].lower(), found[2] or "", found.span(2)
        if name in wanted and has_letters(value):
            quote = value[0] if value[0] in "\"'" else ""
            pieces = limited(_prose(text, first + len(quote), last - len(quote)))
            inside = cut(pieces, partial(escape, quote=True))
            yield from (text.original[start:first], quote or '"', *inside, quote or '"')
            start = last
        elif name in ("lang", "xml:lang") and value and value == text.original[first:last]:
            yield from (text.original[start:first], Language(value))
            start = last
    yield text.original[start:end]
