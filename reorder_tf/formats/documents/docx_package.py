"""A Word document: a ZIP archive, of which only the parts that hold text are written anew."""

import re
import zlib
from collections.abc import Hashable, Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from lxml import etree

from reorder_tf.formats.documents.cutting import cut
from reorder_tf.formats.documents.docx_paragraphs import StoryReader, markup_in, rebuild
from reorder_tf.formats.documents.docx_properties import is_drawing, set_direction, value, w
from reorder_tf.formats.documents.passage import Part, leaves, new_direction, passages_among, sources
from reorder_tf.formats.documents.pieces import MAX_PIECES, Damage, Kind, Piece, quoted
from reorder_tf.formats.documents.prose import Expected, Prose, letters
from reorder_tf.formats.lines import check_expansion
from reorder_tf.formats.xml_files import Element, name_of

MAX_BYTES, MAX_STORY_BYTES = 200_000_000, 30_000_000  # Unpacked: all parts, and those with text.
_TYPES = "[Content_Types].xml"
# A story is a part whose paragraphs we translate. SmartArt has its text twice: as data, and as it was drawn.
_STORY = re.compile(
    r"(?:wordprocessingml\.(?:document\.main|header|footer|footnotes|endnotes)"
    r"|drawingml\.(?:diagramData|diagramDrawing|chart|chartshapes))\+xml$"
)
_KEPT_PARTS = {"comments": "comments", "glossary": "building blocks"}  # By a word in their content type.
_TEXT = re.compile(rb"<(?:\w+:)?t(?: [^<>]*)?>([^<]+)")
_TRACKED = "ins", "del", "moveFrom", "moveTo", "rPrChange", "pPrChange"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_SAVE_AGAIN = "Open it in Word or LibreOffice, and save it again as DOCX"


class _WordParagraph(NamedTuple):
    element: Element
    parts: list[Part]
    markup: tuple[str, ...]  # Of the input.

    def block(self) -> Expected:
        text = "".join(piece.text for piece in leaves(self.parts))
        return Expected((self.markup, letters(text)), list(passages_among(self.parts)))


class Docx(Prose):
    """`members` are the files in its archive, by their names."""

    def __init__(self, members: dict[str, bytes]) -> None:
        types = _content_types(members)
        self._members, self._stories = members, _stories(members, types)
        self._paragraphs: list[_WordParagraph] = []
        self._drop_caps: dict[Element, Element] = {}  # By a paragraph, the text that shows its first letter.
        self._rebuilt: set[Element] = set()
        for root in self._stories.values():
            self._read_story(root)
        parts = [part for paragraph in self._paragraphs for part in paragraph.parts]
        super().__init__([*parts, *self._text_elsewhere(types)])

    def _read_story(self, root: Element) -> None:
        if not is_drawing(root) and next(root.iter(*(w(root, name) for name in _TRACKED)), None) is not None:
            raise Damage("it has tracked changes. Accept or reject them first")
        _move_empty_bookmarks(root)
        self._drop_caps |= _join_drop_caps(root)
        reader = StoryReader(root)
        for element in root.iter("{*}p"):
            parts = cut(reader.pieces(element, len(self._paragraphs) + 1))
            self._paragraphs.append(_WordParagraph(element, parts, tuple(sorted(markup_in(element)))))

    def _text_elsewhere(self, types: dict[str, str]) -> Iterator[Piece]:
        """The words that are in no paragraph of a story, so that they too are accounted for."""

        def unread(text: str, rule: str = "", place: str = "") -> Piece:
            doubt = "" if rule else f"{quoted(text)} is in {place}"
            return Piece(Kind.BOUNDARY, (), text, rule=rule, doubt=doubt)

        for root in self._stories.values():
            cells = dict.fromkeys(cell.text or "" for cell in root.iterfind(".//{*}strCache/{*}pt/{*}v"))
            yield from (unread(cell, place="the data of a chart") for cell in cells)
            yield from (unread(art.get("string", ""), place="WordArt") for art in root.iter("{*}textpath"))
            yield from (unread(picture.get("descr", ""), "pictures") for picture in root.iter("{*}docPr"))
            for _ in root.iter("{*}altChunk"):
                yield Piece(Kind.BOUNDARY, (), "altChunk", doubt="it is another file inside this one")
        for name, content in self._members.items():
            if name not in self._stories and types[name].endswith("+xml"):
                rule = next((rule for word, rule in _KEPT_PARTS.items() if word in types[name]), "")
                words = b" ".join(_TEXT.findall(content)).decode(errors="replace")
                yield unread(words, rule, f"the part {name}")

    def _write(self, language: str) -> tuple[bytes, list[Expected]]:
        for paragraph in self._paragraphs:
            self._write_paragraph(paragraph, language)
        stories = {
            name: etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True, standalone=True)
            for name, root in self._stories.items()
        }
        with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, member in (self._members | stories).items():
                archive.writestr(name, member)
        return content.getvalue(), [paragraph.block() for paragraph in self._paragraphs]

    def _write_paragraph(self, paragraph: _WordParagraph, language: str) -> None:
        element = paragraph.element
        translated = [passage for passage in passages_among(paragraph.parts) if passage.is_translated]
        if not (translated or element in self._rebuilt or element in self._drop_caps):
            return
        self._rebuilt.add(element)
        direction = new_direction(translated)
        rebuild(sources(paragraph.parts), language if translated else "", bool(direction))
        if direction:
            set_direction(element, direction == "rtl")
        if (cap := self._drop_caps.get(element)) is not None:
            first = next(element.iter(cap.tag))
            cap.text, first.text = first.text[:1], first.text[1:]
        if translated:
            _unbind(element)

    def _read_again(self, content: bytes) -> Iterator[Hashable]:
        with ZipFile(BytesIO(content)) as archive:
            return (paragraph.block().shape for paragraph in Docx(_members(archive))._paragraphs)


def read(path: Path, content: bytes) -> Docx:
    """Unpacks the content of a file."""
    if content.startswith(_COMPOUND_FILE):
        raise Damage("it has a password, or is in the old DOC format. Save it as DOCX, with no password")
    try:
        with ZipFile(BytesIO(content)) as archive:
            check_expansion(path, len(content), size := sum(one.file_size for one in archive.infolist()))
            if size > MAX_BYTES:
                raise Damage(f"it unpacks to more than {MAX_BYTES // 1_000_000} MB. Split it")
            members = _members(archive)
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError) as error:
        raise Damage(f"it is no whole ZIP archive, as a DOCX file is ({error}). {_SAVE_AGAIN}") from error
    return Docx(members)


def _members(archive: ZipFile) -> dict[str, bytes]:
    return {one.filename: archive.open(one).read(one.file_size + 1) for one in archive.infolist()}


def _content_types(parts: dict[str, bytes]) -> dict[str, str]:
    stated = {
        (one.get("PartName") or one.get("Extension", "")).lower(): one.get("ContentType", "")
        for one in (_parsed(_TYPES, parts[_TYPES]).iterchildren("{*}*") if _TYPES in parts else ())
    }
    return {name: stated.get(f"/{name.lower()}", stated.get(name.rpartition(".")[2], "")) for name in parts}


def _stories(parts: dict[str, bytes], types: dict[str, str]) -> dict[str, Element]:
    """The body first, then notes, headers and footers, and then diagrams and charts."""
    names = [name for name in parts if _STORY.search(types[name]) and name != _TYPES]
    names.sort(key=lambda name: ("drawingml" in types[name], types[name]))
    if sum(len(parts[name]) for name in names) > MAX_STORY_BYTES or (
        sum(parts[name].count(b"<") for name in names) > 4 * MAX_PIECES
    ):
        raise Damage(f"its text and styles take more than {MAX_STORY_BYTES // 1_000_000} MB. Split it")
    roots = {name: _parsed(name, parts[name]) for name in names}
    if not any(name_of(root) == "document" for root in roots.values()):
        raise Damage(f"it holds no Word document. {_SAVE_AGAIN}")
    return roots


def _parsed(name: str, content: bytes) -> Element:
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise Damage(f"its part {name} is not well-formed XML ({error.msg}). {_SAVE_AGAIN}") from error
    if root.getroottree().docinfo.doctype:
        raise Damage(f"its part {name} has a DOCTYPE, which Word does not allow. {_SAVE_AGAIN}")
    return root


def _move_empty_bookmarks(root: Element) -> None:
    """Moves them to their paragraph's start. Word leaves one where the caret stood, often inside a word."""
    for start in list(root.iterfind(f".//{w(root, 'p')}/{w(root, 'bookmarkStart')}")):
        end, paragraph = start.getnext(), start.getparent()
        is_end = end is not None and name_of(end) == "bookmarkEnd"
        if is_end and value(start, attribute="id") == value(end, attribute="id"):
            at = int(name_of(paragraph[0]) == "pPr")
            paragraph.insert(at, end)
            paragraph.insert(at, start)


def _join_drop_caps(root: Element) -> dict[Element, Element]:
    """Moves the letter of each drop cap, which is a paragraph by itself, to the word that it belongs to."""
    caps = {}
    for frame in root.iter(w(root, "framePr")):
        paragraph = frame.getparent().getparent()
        following = next(paragraph.itersiblings(w(root, "p")), None)
        if value(frame, attribute="dropCap") in ("drop", "margin") and following is not None:
            cap, first = (next(one.iter(w(root, "t")), None) for one in (paragraph, following))
            if cap is not None and first is not None and len(cap.text or "") == 1:
                cap.text, first.text, caps[following] = "", cap.text + (first.text or ""), cap
    return caps


def _unbind(paragraph: Element) -> None:
    """Word fills a bound content control from its data, and so puts the source back (ECMA-376, 17.5.2.6)."""
    with_words = [one for one in paragraph.iter("{*}sdt") if letters("".join(one.itertext("{*}t")))]
    for control in (*paragraph.iterancestors("{*}sdt"), *with_words):
        for binding in control.findall("{*}sdtPr/{*}dataBinding"):
            binding.getparent().remove(binding)
