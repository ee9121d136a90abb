"""The formats that can be translated, and what to tell someone whose file is in none of them."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.documents.registry import KINDS
from reorder_tf.formats.filling.document import Document
from reorder_tf.formats.filling.plain import TextDocument
from reorder_tf.formats.filling.po import PoDocument
from reorder_tf.formats.filling.prose import ProseDocument
from reorder_tf.formats.filling.resources import ResourceDocument
from reorder_tf.formats.filling.string_catalog import StringCatalogDocument
from reorder_tf.formats.filling.xliff import XliffDocument
from reorder_tf.formats.lines import ending_of
from reorder_tf.formats.readers import PO_ENDINGS, XLIFF_ENDINGS


class Format(NamedTuple):
    """A catalogue holds its sources beside their translations, and a resource file holds texts under keys."""

    name: str
    endings: tuple[str, ...]
    open: Callable[..., Document]  # Takes the file, its encoding and, unless it `is_whole`, a translation.
    kind: Literal["catalogue", "resource", "document", "text"]

    @property
    def is_whole(self) -> bool:
        """Whether it is translated as a whole, having no keys to tell which text is which after a change."""
        return self.kind in ("document", "text")


_FORMATS = (
    Format("PO", PO_ENDINGS, PoDocument, "catalogue"),
    Format("XLIFF", XLIFF_ENDINGS, XliffDocument, "catalogue"),
    Format("Xcode's string catalog", (".xcstrings",), StringCatalogDocument, "catalogue"),
    Format("JSON", (".json", ".arb"), ResourceDocument, "resource"),
    Format("Android's strings", (".xml",), ResourceDocument, "resource"),
    Format("Apple's strings", (".strings",), ResourceDocument, "resource"),
    *(Format(name, tuple(endings), ProseDocument.read, "document") for name, endings in KINDS.items()),
    Format("Plain text", (".txt",), TextDocument, "text"),
)
FORMATS = {ending: known for known in _FORMATS for ending in known.endings}

# A corpus may be called news.pl or news.ts, so the endings of Perl and Qt are not among these.
_ADVICE = {
    "Save it as DOCX": ".doc .odt .rtf .pages",
    "Translate the document that it was made from, or save it as DOCX": ".pdf",
    "Save it as SRT or WebVTT": ".ass .ssa .sbv .ttml",
    "Translate the PO file that it was compiled from": ".mo .gmo",
    "Unpack it, and translate the files inside": ".zip .epub",
    "Save the column to translate as plain text": ".csv .tsv .xls .xlsx .xlsm .ods .jsonl .ndjson",
    "Convert it to HTML or Markdown": ".rst .adoc .tex .ipynb",
    "Export its texts as XLIFF or PO": ".json5 .yaml .yml .toml .ini .conf .properties .ftl .rc .resx .resw "
    ".plist .stringsdict .tmx .tbx .ttx .qm .svg .js .jsx .tsx .vue .php .py .ppt .pptx .odp .idml",
}


def format_of(path: Path) -> Format | None:
    """The format that the file's ending names, if we can translate it."""
    return FORMATS.get(ending_of(path))


def require_format(path: Path) -> Format:
    """As `format_of`, but it raises InputError for any other file."""
    if known := format_of(path):
        return known
    refuse_other_formats(path)
    raise InputError(
        f"{path} cannot be translated, since its name ends in none of {', '.join(FORMATS)}. "
        "Save it in one of those formats."
    )


def refuse_other_formats(path: Path) -> None:
    """Raises InputError if the ending names a format that we cannot keep, and that is not plain text."""
    ending = ending_of(path)
    for advice, endings in _ADVICE.items():
        if ending in endings.split():
            raise InputError(f"{path} is a {ending} file, whose form would be lost in translating. {advice}.")
