"""The table beside a resource file that lists its drafts, since the format has no mark for them."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_text
from reorder_tf.formats.resources.texts import Key
from reorder_tf.formats.states.fields import is_approval


class Draft(NamedTuple):
    """Its fields are the table's columns, so that a reviewed table can go into the memory as it is."""

    context: str
    source: str
    target: str
    status: str = "draft"

    @property
    def key(self) -> str:
        return self.context or self.source


def drafts_path(path: Path) -> Path:
    """Android's build refuses any other file among its resources, unless that is hidden."""
    is_in_build = re.match("values(?:-|$)", path.absolute().parent.name)
    return path.with_name(f"{'.' * bool(is_in_build)}{path.name}.drafts.csv")


def drafts_table(drafts: Iterable[Draft]) -> bytes:
    """With the byte-order mark that Excel needs."""
    csv.writer(table := io.StringIO()).writerows([Draft._fields, *drafts])
    return table.getvalue().encode("utf-8-sig", "replace")


class Drafts:
    """Those listed beside a resource file. It has none if there is no table."""

    def __init__(self, resource: Path) -> None:
        path = drafts_path(resource)
        self.rows = _rows(path) if path.exists() else []
        self._by_key = {row.key: row for row in self.rows}

    def has(self, key: Key, text: str) -> bool:
        """A text is a draft until its row is deleted, or approves that very text."""
        row = self._by_key.get(str(key))
        return row is not None and not (row.target == text and is_approval("status", row.status))


def _rows(path: Path) -> list[Draft]:
    text = read_text(path)
    # A spreadsheet may have saved it with another separator.
    if header := re.match('"?context"?([,;\t])', text):
        rows = csv.DictReader(io.StringIO(text, newline=""), delimiter=header[1], restval="", strict=True)
        try:
            return [Draft(*(row[name] for name in Draft._fields)) for row in rows]
        except (csv.Error, KeyError):
            pass
    raise InputError(f"{path} must be CSV with the columns {', '.join(Draft._fields)}. Mend it.")
