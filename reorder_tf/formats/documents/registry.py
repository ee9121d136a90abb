"""Opens a document of any format, by its ending."""

import codecs
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.documents import docx_package
from reorder_tf.formats.documents.html_page import Html, declared_encoding
from reorder_tf.formats.documents.markdown_page import Markdown
from reorder_tf.formats.documents.pieces import Damage
from reorder_tf.formats.documents.prose import Prose
from reorder_tf.formats.documents.subtitles import Subtitles
from reorder_tf.formats.lines import WrongEncoding, ending_of, open_bytes, read_text

MAX_TEXT_BYTES = 20_000_000
_CHUNK = 65_536
# By each format's name, its endings and what reads them. DOCX takes a file, and the others take its text.
KINDS: dict[str, dict[str, Callable[..., Prose]]] = {
    "HTML": {".html": Html, ".htm": Html, ".xhtml": partial(Html, is_xml=True)},
    "Markdown": {".md": Markdown, ".markdown": Markdown, ".mdx": partial(Markdown, is_mdx=True)},
    "DOCX": {".docx": docx_package.read},
    "SRT": {".srt": Subtitles},
    "WebVTT": {".vtt": partial(Subtitles, is_vtt=True)},
}
READERS = {ending: read for readers in KINDS.values() for ending, read in readers.items()}


def read_document(path: Path, encoding: str = "utf-8") -> Prose:
    """Raises InputError for another kind of file, and for one that is damaged or too large."""
    if not (read := READERS.get(ending_of(path))):
        raise InputError(f"{path} is no document: its ending is none of {', '.join(READERS)}.")
    try:
        if read is docx_package.read:
            return read(path, _content(path, docx_package.MAX_BYTES))
        content = _content(path, MAX_TEXT_BYTES)
        document = read(_text(path, content, encoding))
    except Damage as damage:
        raise InputError(f"{path}{f', line {damage.line}' if damage.line else ''}: {damage}.") from None
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        document.byte_order_mark = codecs.BOM_UTF8
    return document


def _content(path: Path, limit: int) -> bytes:
    with open_bytes(path) as stream:  # In chunks, since one read would reserve the whole limit.
        content = b"".join(islice(iter(partial(stream.read, _CHUNK), b""), limit // _CHUNK + 1))
    if len(content) > limit:
        raise Damage(f"it is larger than {limit // 1_000_000} MB. Split it into smaller files")
    return content


def _text(path: Path, content: bytes, encoding: str) -> str:
    """A page that is not in `encoding` is read in the one that it declares."""
    try:
        return read_text(path, encoding)
    except WrongEncoding:
        if ending_of(path) in KINDS["HTML"] and (declared := declared_encoding(content)):
            return read_text(path, declared)
        raise
