"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import check_expansion, check_length, open_bytes
from reorder_tf.formats.pairs import OtherLanguages, Pair, Request
from reorder_tf.formats.tables.columns import NoColumns, Row
from reorder_tf.formats.tables.table import MAX_COLUMNS, SHEET_COLUMNS, Table, too_wide
from reorder_tf.runtime.progress import say

MAX_ROWS = 1_048_576
_BATCH = 1000
_STRICT = b"http://purl.oclc.org/ooxml/"
# Only these are ever escaped, so `_x0041_` is text.
_ESCAPE = re.compile("_x(00[01][0-9A-F]|D[89A-F][0-9A-F]{2}|005F)_", re.IGNORECASE)


def read_workbook(path: Path, request: Request) -> Iterator[Pair]:
    """Takes the visible sheets that have a header, or all that hold a table if none has."""
    from openpyxl import load_workbook  # Slow to import.

    with open_bytes(path) as stream:
        content = BytesIO(stream.read())
    with _reporting(path):
        archive = zipfile.ZipFile(content)
        check_expansion(path, content.getbuffer().nbytes, sum(part.file_size for part in archive.infolist()))
        if _STRICT in archive.read("_rels/.rels"):
            raise InputError(f"{path} is Strict Open XML. Save it as an ordinary Excel workbook, or as CSV.")
        sheets = load_workbook(content, read_only=True, data_only=True, keep_links=False).worksheets
    tables, problems = {}, []
    for sheet in sheets:
        if sheet.sheet_state == "visible":
            try:
                tables[sheet.title] = Table(f"{path}, sheet {sheet.title}", _rows(path, sheet), request)
            except (NoColumns, OtherLanguages) as problem:
                problems.append(problem)
    tables = {title: table for title, table in tables.items() if table.layout.header} or tables
    foreign = [problem for problem in problems if isinstance(problem, OtherLanguages)]
    if not tables or (foreign and not any(table.layout.header for table in tables.values())):
        raise (*foreign, *problems, InputError(f"{path} has no visible sheet."))[0]
    if left := [sheet.title for sheet in sheets if sheet.title not in tables]:
        say(f"{path}: left out as hidden, or without the two columns: sheet {', '.join(left)}.")
    for title, table in tables.items():
        for pair in table.pairs():
            yield pair._replace(line=f"{title}:{pair.line}") if len(tables) > 1 else pair


def _rows(path: Path, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the sheet short.
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _reporting(path):
            batch = [(number, _cells(f"{path}, row {number}", row)) for number, row in islice(rows, _BATCH)]
        if not batch:
            return
        if batch[-1][0] > MAX_ROWS:
            raise InputError(f"{path}: sheet {sheet.title} has more than Excel's {MAX_ROWS:,} rows.")
        yield from batch


def _cells(where: str, row: Any) -> list[str]:
    if len(row) > SHEET_COLUMNS or any(cell.value is not None for cell in row[MAX_COLUMNS:]):
        raise too_wide(where)
    cells = list(map(_text, row[:MAX_COLUMNS]))
    check_length(where, *cells)
    return cells


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e" or cell.font.strike:  # Such as #N/A, or struck out.
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value * 100:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    # An escape may stand for a NUL, or for each half of a surrogate pair.
    text = (
        _ESCAPE.sub(lambda found: chr(int(found[1], 16)), str(value)).replace("\0", "").replace("\r\n", "\n")
    )
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions that we do not read.
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl has no errors of its own: any of its parsers' may come through.
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise InputError(
            f"{path} is damaged, locked with a password, or not an XLSX workbook ({cause}). "
            "Open it in a spreadsheet, and save it again as XLSX."
        ) from error
