"""Approved corrections as a spreadsheet: writing one, and reading one."""

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.readers import read_one_file
from reorder_tf.runtime.progress import say, warn
from reorder_tf.server.corrections import Approval, Corrections, Edit

# A workbook cannot hold control characters, and it reads _x0041_ as A.
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)")


def workbook_of(approved: Sequence[Approval]) -> bytes:
    """An XLSX file that `--memory` reads. No cell turns into a formula, date or number, even if edited."""
    from openpyxl import Workbook  # Slow to import.

    book, width = Workbook(), 2 + any(approval.context for approval in approved)
    sheet = book.worksheets[0]
    sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = 60
    for row, texts in enumerate([Approval._fields, *approved], 1):
        for column, text in enumerate(texts[:width], 1):
            cell = sheet.cell(row, column, _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
            cell.data_type, cell.number_format, cell.quotePrefix = "s", "@", True
    book.save(content := BytesIO())
    return content.getvalue()


def read_rows(path: Path, languages: Sequence[str] = ("", "")) -> tuple[list[Approval], list[str]]:
    """The whole pairs of any file that `--memory` reads, and the rows that have only one side."""
    whole, halves = [], []
    for pair in read_one_file(path, languages=languages):
        row = Approval(pair.source.strip(), pair.target.strip(), pair.context)
        if row.source and row.target:
            whole.append(row)
        elif row.source or row.target:
            halves.append(str(pair.line))
    return whole, halves


def import_old_workbooks(corrections: Corrections) -> None:
    """Release 0.3.0 kept approvals in NAME.xlsx, beside the database. The files stay as they are."""
    for path in sorted(corrections.folder.glob("[!.~]*.xlsx")):
        try:
            rows, halves = read_rows(path)
        except InputError as error:
            warn(f"Its corrections are not imported yet: {error}")
            continue
        if edits := _new_edits(rows, corrections, path.stem):
            corrections.change(path.stem, "imported", edits)
            say(f"Imported {len(edits):,} correction(s) from {path}. From now on, edit them on /review.")
            if halves:
                warn(f"{path}: left out row {', '.join(halves)}, where one side is blank or struck out.")


def _new_edits(rows: Sequence[Approval], corrections: Corrections, model: str) -> list[Edit]:
    """A row that was approved before gives none, so what was since taken back or replaced stays so."""
    wordings, known, edits = corrections.wordings(model), corrections.ever_approved(model), []
    for row in rows:
        if row not in known:
            edits.append(Edit(*row, wordings.get((row.source, row.context))))
            wordings[row.source, row.context] = row.target
    return edits
