"""The kinds of document, by their endings."""

from collections.abc import Callable
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.documents.docx_package import Docx
from reorder_tf.formats.documents.html_page import Html
from reorder_tf.formats.documents.markdown_page import Markdown
from reorder_tf.formats.documents.pieces import Damage
from reorder_tf.formats.documents.prose import Prose
from reorder_tf.formats.documents.subtitles import Subtitles
from reorder_tf.formats.lines import ending_of

# By each kind's name, its endings, and what reads a file of it in a given encoding.
KINDS: dict[str, tuple[tuple[str, ...], Callable[[Path, str], Prose]]] = {
    "HTML": ((".html", ".htm", ".xhtml"), Html.read),
    "Markdown": ((".md", ".markdown", ".mdx"), Markdown.read),
    "DOCX": ((".docx",), Docx.read),
    "SRT": ((".srt",), Subtitles.read),
    "WebVTT": ((".vtt",), Subtitles.read),
}
READERS = {ending: read for endings, read in KINDS.values() for ending in endings}


def read_document(path: Path, encoding: str = "utf-8") -> Prose:
    """Raises InputError for another kind of file, and for one that is damaged or too large."""
    if not (read := READERS.get(ending_of(path))):
        raise InputError(f"{path} is no document: its ending is none of {', '.join(READERS)}.")
    try:
        return read(path, encoding)
    except Damage as damage:
        raise InputError(f"{path}{f', line {damage.line}' if damage.line else ''}: {damage}.") from None
