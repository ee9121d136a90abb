"""A Word document: a ZIP archive, of which only the parts that hold text are written anew."""

import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from lxml import etree

from reorder_tf.formats.documents.cutting import Part, cut
from reorder_tf.formats.documents.docx.properties import set_direction, value, w
from reorder_tf.formats.documents.docx.reader import StoryReader
from reorder_tf.formats.documents.docx.writer import rebuild
from reorder_tf.formats.documents.passage import new_direction, sources
from reorder_tf.formats.documents.pieces import Damage
from reorder_tf.formats.documents.prose import MAX_PIECES, passages_among, read_bytes
from reorder_tf.formats.lines import check_expansion
from reorder_tf.formats.xml_files import Element, name_of

MAX_BYTES, MAX_STORY_BYTES = 200_000_000, 30_000_000  # Unpacked: all parts, and those with text.
_TYPES = "[Content_Types].xml"
_STORY = re.compile(r"wordprocessingml\.(?:document\.main|header|footer|footnotes|endnotes)\+xml$")
_TRACKED = "ins", "del", "moveFrom", "moveTo", "rPrChange", "pPrChange"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_SAVE_AGAIN = "Open it in Word or LibreOffice, and save it again as DOCX"


class Docx:
    def __init__(self, parts: dict[str, bytes]) -> None:
        self._parts, self._stories = parts, dict(_stories(parts))
        self._paragraphs: list[tuple[Element, list[Part]]] = []
        for root in self._stories.values():
            if next(root.iter(*(w(root, name) for name in _TRACKED)), None) is not None:
                raise Damage("it has tracked changes. Accept or reject them first")
            _move_empty_bookmarks(root)
            reader = StoryReader(root)
            for paragraph in root.iter(w(root, "p")):
                self._paragraphs.append((paragraph, cut(reader.pieces(paragraph, len(self._paragraphs) + 1))))
        self.passages = [one for _, parts in self._paragraphs for one in passages_among(parts)]

    @classmethod
    def read(cls, path: Path, encoding: str) -> "Docx":
        content = read_bytes(path, MAX_BYTES)
        if content.startswith(_COMPOUND_FILE):
            raise Damage("it has a password, or is in the old DOC format. Save it as DOCX, with no password")
        try:
            with ZipFile(BytesIO(content)) as archive:
                check_expansion(path, len(content), size := sum(one.file_size for one in archive.infolist()))
                if size > MAX_BYTES:
                    raise Damage(f"it unpacks to more than {MAX_BYTES // 1_000_000} MB. Split it")
                parts = {
                    one.filename: archive.open(one).read(one.file_size + 1) for one in archive.infolist()
                }
        except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError) as error:
            raise Damage(f"it is no whole ZIP archive, as a DOCX file is ({error}). {_SAVE_AGAIN}") from error
        return cls(parts)

    def saved(self, language: str) -> bytes:
        for paragraph, parts in self._paragraphs:
            if translated := [passage for passage in passages_among(parts) if passage.is_translated]:
                direction = new_direction(translated)
                rebuild(sources(parts), language, bool(direction))
                if direction:
                    set_direction(paragraph, direction == "rtl")
        stories = {
            name: etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True, standalone=True)
            for name, root in self._stories.items()
        }
        with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, part in (self._parts | stories).items():
                archive.writestr(name, part)
        return content.getvalue()


def _stories(parts: dict[str, bytes]) -> Iterator[tuple[str, Element]]:
    """The body first, and then notes, headers and footers."""
    stated = {
        (one.get("PartName") or one.get("Extension", "")).lower(): one.get("ContentType", "")
        for one in (_parsed(_TYPES, parts[_TYPES]).iterchildren("{*}*") if _TYPES in parts else ())
    }
    types = {name: stated.get(f"/{name.lower()}", stated.get(name.rpartition(".")[2], "")) for name in parts}
    names = sorted(
        (name for name in parts if _STORY.search(types[name]) and name != _TYPES), key=types.__getitem__
    )
    if sum(len(parts[name]) for name in names) > MAX_STORY_BYTES or (
        sum(parts[name].count(b"<") for name in names) > 4 * MAX_PIECES
    ):
        raise Damage(f"its text and styles take more than {MAX_STORY_BYTES // 1_000_000} MB. Split it")
    roots = {name: _parsed(name, parts[name]) for name in names}
    if not any(name_of(root) == "document" for root in roots.values()):
        raise Damage(f"it holds no Word document. {_SAVE_AGAIN}")
    yield from roots.items()


def _parsed(name: str, content: bytes) -> Element:
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise Damage(f"its part {name} is not well-formed XML ({error.msg}). {_SAVE_AGAIN}") from error
    if root.getroottree().docinfo.doctype:
        raise Damage(f"its part {name} has a DOCTYPE, which Word does not allow. {_SAVE_AGAIN}")
    return root


def _move_empty_bookmarks(root: Element) -> None:
    """Word leaves one where the caret last stood, which is often inside a word."""
    for start in list(root.iterfind(f".//{w(root, 'p')}/{w(root, 'bookmarkStart')}")):
        end, paragraph = start.getnext(), start.getparent()
        if (
            end is not None
            and name_of(end) == "bookmarkEnd"
            and value(start, attribute="id") == value(end, attribute="id")
        ):
            at = int(name_of(paragraph[0]) == "pPr")
            paragraph.insert(at, end)
            paragraph.insert(at, start)
