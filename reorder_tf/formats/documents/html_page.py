"""A web page, or a fragment of one, in HTML or XHTML."""

import re
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import replace

import webencodings

from reorder_tf.formats.documents.cutting import cut
from reorder_tf.formats.documents.html_reader import ATTRIBUTE, HtmlReader, escape
from reorder_tf.formats.documents.passage import Part, new_direction
from reorder_tf.formats.documents.pieces import Damage, Kind, Piece, limited
from reorder_tf.formats.documents.prose import Expected, Prose, blocks_of, markup, text_of
from reorder_tf.formats.documents.templates import SHARED, MaskedText, Syntax, SyntaxTable

_TABLE = SyntaxTable(
    *SHARED,
    Syntax(r"<!\[CDATA\[[\s\S]*?(?:\]\]>|\Z)", Kind.ATOM, "CDATA", doubt="it is in a CDATA section"),
)
_CHARSET = re.compile(r"""(?i)((?:<meta\s[^<>]*?charset|^<\?xml\s[^<>]*?encoding)\s*=\s*["']?)([\w.:-]+)""")
_PAGE_TAG = re.compile(
    r"(?i)<(?:(?P<doctype>!doctype)|(?P<html>html)|(?P<head>head)|(?P<body>body)|(?P<title>title)"
    r"|(?P<charset>meta\s[^<>]*?charset))(?![\w-])"
)
_HEAD_BYTES = 4096


class Html(Prose):
    """`is_xml` is for XHTML, in which `<script/>` is whole."""

    def __init__(self, text: str, is_xml: bool = False) -> None:
        self._is_xml = is_xml or text.startswith("<?xml")
        masked = MaskedText(text, _TABLE)
        self._check_end(masked)
        self._is_template = bool(masked.spans)
        super().__init__(cut(self._pieces(masked), escape))

    def _pieces(self, text: MaskedText) -> Iterator[Piece]:
        return limited(HtmlReader(self._is_xml).pieces(text, 0, len(text.masked)))

    def _check_end(self, text: MaskedText) -> None:
        """If the file was cut off, a tag that we add at its end gets swallowed."""
        longer = f"{text.masked}<hr>"
        token, start, _ = deque(limited(HtmlReader(self._is_xml).tokens(longer, 0, len(longer))), 1)[0]
        if not token or token.source != "<hr>":
            cause = "it ends inside a tag, a comment or a script. Get a whole copy, or close that"
            raise Damage(cause, text.line(start))

    def _write(self, language: str) -> tuple[bytes, list[Expected]]:
        parts = [_in_utf8(part) for part in self._parts]
        if any(passage.is_translated for passage in self.passages):
            self._declare(parts, language)
        return text_of(parts, language).encode(), list(blocks_of(parts, language))

    def _declare(self, parts: list[Part], language: str) -> None:
        """Names the language, the direction and the encoding. A fragment leaves that to its page."""
        places: dict[str, int] = {}
        for at, part in enumerate(parts):
            if isinstance(part, Piece) and not part.rule and (tag := _PAGE_TAG.match(text_of([part]))):
                places.setdefault(tag.lastgroup or "", at)
        # In a template, a <head> may be a part that another file includes.
        signs_of_a_page = {"doctype", "html"} if self._is_template else places.keys() - {"charset"}
        if not places.keys() & signs_of_a_page:
            return
        direction = new_direction(self.passages)
        if "body" in places and "dir" in (body := text_of([parts[places["body"]]], language)).lower():
            parts[places["body"]] = markup(_with_attributes(body, "", direction), name="body")
        has_charset = self._is_xml or "charset" in places
        charset = [] if has_charset else [markup('<meta charset="utf-8"/>', name="meta")]
        if "head" in places:
            parts[places["head"] + 1 : places["head"] + 1], charset = charset, []
        if "html" in places:
            at = places["html"]
            root = _with_attributes(text_of([parts[at]], language), language, direction)
            parts[at : at + 1] = [markup(root, name="html"), *charset]
        else:  # The tag is optional, but only it can name the language of the whole page.
            at = places["doctype"] + 1 if "doctype" in places else min(places.values())
            parts[at:at] = [markup(_with_attributes("<html>", language, direction), name="html"), *charset]

    def _read_again(self, content: bytes) -> Iterator[Hashable]:
        text = MaskedText(content.decode(), _TABLE)
        return (block.shape for block in blocks_of(self._pieces(text)))


def declared_encoding(content: bytes) -> str:
    """The encoding that a page names in its head, or nothing."""
    stated = _CHARSET.search(content[:_HEAD_BYTES].decode("latin-1"))
    known = stated and webencodings.lookup(stated[2])
    return known.codec_info.name if known else ""


def _in_utf8(part: Part) -> Part:
    """A tag that declares another encoding now declares UTF-8."""
    if isinstance(part, Piece):
        stated = _CHARSET.match(raw := text_of([part]))
        if stated and stated[2].lower() != "utf-8":
            return replace(part, source=(_CHARSET.sub(r"\g<1>utf-8", raw),))
    return part


def _with_attributes(tag: str, language: str, direction: str) -> str:
    """The start tag with this `dir`, and with this `lang` unless it has one. Either may be empty."""
    opening = tag[:-1]
    if language and "lang" not in opening.lower():
        opening += f' lang="{language}"'
    if direction:
        others = ATTRIBUTE.sub(lambda found: "" if found[1].lower() == "dir" else found[0], opening)
        opening = f'{others.rstrip()} dir="{direction}"'
    return f"{opening}>"
