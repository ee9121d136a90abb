"""The kinds of document, by their endings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.documents.docx.package import Docx
from reorder_tf.formats.documents.html.page import Html
from reorder_tf.formats.documents.markdown.page import Markdown
from reorder_tf.formats.documents.pieces import Damage
from reorder_tf.formats.documents.prose import Prose
from reorder_tf.formats.documents.subtitles.track import Subtitles
from reorder_tf.formats.lines import ending_of

Reader = Callable[[Path, str], Prose]  # Takes the file and its encoding.

KINDS: dict[tuple[str, ...], Reader] = {
    (".html", ".htm", ".xhtml"): Html.read,
    (".md", ".markdown"): Markdown.read,
    (".docx",): Docx.read,
    (".srt",): partial(Subtitles.read, kind="srt"),
    (".vtt",): partial(Subtitles.read, kind="vtt"),
}
READERS = {ending: read for endings, read in KINDS.items() for ending in endings}


def read_document(path: Path, encoding: str = "utf-8") -> Prose:
    """Raises InputError for another kind of file, and for one that is damaged or too large."""
    if not (read := READERS.get(ending_of(path))):
        raise InputError(f"{path} is no document: its ending is none of {', '.join(READERS)}.")
    try:
        return read(path, encoding)
    except Damage as damage:
        raise InputError(f"{path}{f', line {damage.line}' if damage.line else ''}: {damage}.") from None


def read_passages(path: Path, encoding: str = "utf-8") -> list[str]:
    """Its headings, paragraphs, cells and spoken sentences in order, each as a line of plain text."""
    return [passage.words for passage in read_document(path, encoding).passages]
