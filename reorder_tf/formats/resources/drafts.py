"""The table beside a resource file or a document that lists its drafts, since those have no mark for them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.lines import read_text
from reorder_tf.formats.states import is_approval

APPROVED, DRAFT, UNTRANSLATED = "approved", "draft", "untranslated"
OUTDATED = "outdated"  # A person's translation stands in the file, though its source has changed.

_COLUMNS = ("context", "source", "target", "status")  # Every table has these.
# A spreadsheet takes such a cell for a formula. Apostrophes count too, so that the guard can be undone.
_FORMULA = re.compile(r"'*\s*[-=+@]")


class Draft(NamedTuple):
    """Its fields are the table's columns, so that a reviewed table can go into the memory as it is."""

    context: str
    source: str
    target: str
    status: str = DRAFT
    warnings: str = ""
    old_source: str = ""
    old_target: str = ""

    @property
    def key(self) -> str:
        return self.context or self.source

    @property
    def is_approved(self) -> bool:
        return is_approval("status", self.status)

    def as_entry(self) -> Entry:
        return Entry(0, ("", ""), self.source, self.target, not self.is_approved, self.context)

    def approves(self, text: str) -> bool:
        """A listed text is a draft until its row is deleted, or approves that very text."""
        return self.is_approved and self.target == text


def drafts_path(path: Path) -> Path:
    """Android's build refuses any other file among its resources, unless that is hidden."""
    is_in_build = re.match("values(?:-|$)", path.absolute().parent.name)
    return path.with_name(f"{'.' * bool(is_in_build)}{path.name}.drafts.csv")


def drafts_table(drafts: Sequence[Draft]) -> bytes:
    """CSV with the byte-order mark that Excel needs, and without the further columns that no row uses."""
    names = [name for name in Draft._fields if name in _COLUMNS or any(getattr(row, name) for row in drafts)]
    rows = ([_guarded(getattr(row, name)) for name in names] for row in drafts)
    csv.writer(table := io.StringIO()).writerows([names, *rows])
    return table.getvalue().encode("utf-8-sig", "replace")


def read_drafts(translation: Path) -> dict[str, Draft]:
    """The rows of the table beside a file, by their keys. There are none if it has no table."""
    if not (path := drafts_path(translation)).exists():
        return {}
    text = read_text(path)
    # A spreadsheet may have saved it with another separator.
    header = re.match('"?context"?([,;\t])', text)
    rows = csv.DictReader(
        io.StringIO(text, newline=""), delimiter=header[1] if header else ",", restval="", strict=True
    )
    try:
        if is_drafts_table(rows.fieldnames or ()):
            drafts = (Draft(*(unguarded(row.get(name, "")) for name in Draft._fields)) for row in rows)
            return {draft.key: draft for draft in drafts}
    except csv.Error:
        pass
    raise InputError(f"{path} must be CSV with the columns {', '.join(_COLUMNS)}. Mend it.")


def is_drafts_table(header: Iterable[str]) -> bool:
    """Whether a table with this header is one of ours, whose cells must be `unguarded`."""
    return set(_COLUMNS) <= set(header)


def unguarded(cell: str) -> str:
    """Takes off the apostrophe that keeps a spreadsheet from reading a cell as a formula."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text
