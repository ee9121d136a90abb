"""Visitors' suggestions, which wait in a database, and the workbooks of those that the owner approved."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from reorder_tf.runtime.storage import atomic, check_format, reading
from reorder_tf.server import limits
from reorder_tf.server.refusal import Refusal

FORMAT = 1
_TABLE = """CREATE TABLE IF NOT EXISTS suggestions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT, source TEXT, target TEXT, time INTEGER,
    UNIQUE (model, source, target))"""
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # A workbook reads _x0041_ as A.


class Suggestion(NamedTuple):
    id: int
    model: str
    source: str
    target: str
    time: int


class Corrections:
    """Each method returns once its change is on the disk. Threads and processes may share a folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / "suggestions.sqlite"
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._path.touch(0o600)
        with reading(self._path):
            try:
                with self._transaction() as database:
                    check_format(
                        database.execute("PRAGMA user_version").fetchone()[0] or 1, FORMAT, self._path
                    )
                    database.execute(f"PRAGMA user_version = {FORMAT}")
                    database.execute(_TABLE)
            except sqlite3.DatabaseError as error:
                raise ValueError(error) from error

    def workbook(self, model: str) -> Path:
        """The file for `--memory`. It is the owner's, who may edit it."""
        return self._folder / f"{model}.xlsx"

    def suggest(self, model: str, source: str, target: str) -> None:
        with self._transaction() as database:
            if _count(database) >= limits.MAX_SUGGESTIONS:
                raise Refusal(503, "Too many suggestions wait for review. Try again another day.")
            row = model, source, target, int(time.time())
            database.execute("INSERT OR IGNORE INTO suggestions VALUES (NULL, ?, ?, ?, ?)", row)

    def waiting(self, most: int) -> tuple[list[Suggestion], int]:
        """The oldest, and how many there are."""
        with self._transaction() as database:
            rows = database.execute("SELECT * FROM suggestions ORDER BY id LIMIT ?", [most])
            return list(map(Suggestion._make, rows)), _count(database)

    def decide(self, number: int, approved: str | None) -> None:
        """`approved` is the translation in the owner's wording, or None to reject the suggestion."""
        with self._transaction() as database:
            if not (row := database.execute("SELECT * FROM suggestions WHERE id = ?", [number]).fetchone()):
                raise Refusal(404, "This suggestion was already decided.")
            # In this order, a kill can only make the owner approve it twice.
            if approved is not None:
                suggestion = Suggestion(*row)
                _enter(self.workbook(suggestion.model), suggestion.source, approved)
            database.execute("DELETE FROM suggestions WHERE id = ?", [number])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE")
            yield database


def _count(database: sqlite3.Connection) -> int:
    return database.execute("SELECT count(*) FROM suggestions").fetchone()[0]


def _enter(path: Path, source: str, target: str) -> None:
    """Adds a row, or gives the rows of the same source this translation."""
    from openpyxl import Workbook, load_workbook  # Slow to import.

    try:
        book = load_workbook(path) if path.exists() else Workbook()
    except Exception as error:  # openpyxl has no errors of its own.
        raise Refusal(
            409, f"{path} cannot be read. Open it in a spreadsheet, and save it as XLSX."
        ) from error
    sheet = book.worksheets[0]
    if not path.exists():
        sheet.append(["source", "target"])
        sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = 60
    names = [cell.value for cell in sheet[1]]
    if "source" not in names or "target" not in names:
        raise Refusal(409, f"The first row of {path} must name the columns source and target.")
    left, right = names.index("source") + 1, names.index("target") + 1
    source, target = (_LOOKS_ESCAPED.sub("_x005F_", text) for text in (source, target))
    same = [row for row in range(2, sheet.max_row + 1) if sheet.cell(row, left).value == source]
    for row in same or [sheet.max_row + 1]:
        _write_text(sheet.cell(row, left), source)
        _write_text(sheet.cell(row, right), target)
    with atomic(path, durable=True) as partial:
        book.save(partial)


def _write_text(cell: Any, text: str) -> None:
    """Never a formula, a date or a number, not even after it is edited."""
    cell.value = text
    cell.data_type, cell.number_format, cell.quotePrefix = "s", "@", True
