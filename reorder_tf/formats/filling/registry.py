"""The formats that can be filled, by their endings."""

from collections.abc import Callable
from pathlib import Path

from reorder_tf.formats.filling.document import Document
from reorder_tf.formats.filling.po import PoDocument
from reorder_tf.formats.filling.xliff import XliffDocument
from reorder_tf.formats.readers import PO_ENDINGS, XLIFF_ENDINGS, ending_of

Opener = Callable[[Path, str], Document]  # Takes the file and its encoding.

FORMATS: dict[str, Opener] = {
    **dict.fromkeys(PO_ENDINGS, PoDocument),
    **dict.fromkeys(XLIFF_ENDINGS, XliffDocument),
}


def format_of(path: Path) -> Opener | None:
    """None for a file that cannot be filled. Formats that share an ending are told apart here."""
    return FORMATS.get(ending_of(path))
