"""The formats that can be filled, by their endings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from reorder_tf.formats.documents.registry import KINDS
from reorder_tf.formats.filling.document import Document
from reorder_tf.formats.filling.po import PoDocument
from reorder_tf.formats.filling.prose import ProseDocument
from reorder_tf.formats.filling.resources import ResourceDocument, StringCatalogDocument
from reorder_tf.formats.filling.xliff import XliffDocument
from reorder_tf.formats.lines import ending_of
from reorder_tf.formats.readers import PO_ENDINGS, XLIFF_ENDINGS
from reorder_tf.formats.resources.files import RESOURCES

Opener = Callable[[Path, str], Document]  # Takes the file and its encoding.

FORMATS: dict[str, Opener] = {
    **dict.fromkeys(PO_ENDINGS, PoDocument),
    **dict.fromkeys(XLIFF_ENDINGS, XliffDocument),
    **{ending: partial(ResourceDocument, kind) for ending, kind in RESOURCES.items()},
    ".xcstrings": StringCatalogDocument,
}
for endings in KINDS:  # An opener for each kind, since that tells the formats apart.
    FORMATS |= dict.fromkeys(endings, partial(ProseDocument.read))


def format_of(path: Path) -> Opener | None:
    """None for a file that cannot be filled."""
    return FORMATS.get(ending_of(path))
