"""TSV and CSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.columns import Row, is_text
from reorder_tf.formats.lines import MAX_LINE_CHARACTERS, read_lines
from reorder_tf.formats.pairs import Pair, Request
from reorder_tf.formats.table import Delimited

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma"}  # Of equals, the rarest in prose wins.
_SNIFFED_LINES, _SNIFFED_CHARACTERS, _QUOTING_LINES = 100, 20_000, 20_000
_CR_IN_CELL = "\udc0d"  # Hides a lone CR from the csv module. No decoded line holds a surrogate.
_QUOTED = r'"(?:[^"]|"")*+"'
_TSV_CELL = re.compile(rf'(?:{_QUOTED}|[^"\t\n]*+)[\t\n]')


def read_csv(path: Path, request: Request) -> Iterator[Pair]:
    """Commas, semicolons or tabs part the cells."""
    lines = _lines(path, request)
    top = list(islice(lines, _SNIFFED_LINES))
    hint = re.match(r'"?sep=([,;\t])"?\n', "".join(top[:1]))  # Excel's own.
    separator = hint[1] if hint else _sniffed("".join(top))
    name = _SEPARATORS[separator]
    rows = islice(_rows(path, chain(top, lines), separator, quoted=True), bool(hint), None)
    return Delimited(str(path), rows, request, name).pairs(f"{name}s part the cells" * (separator != ","))


def read_tsv(path: Path, request: Request) -> Iterator[Pair]:
    """A quote is plain text, unless the file uses quotes just as a spreadsheet does."""
    lines = _lines(path, request)
    top = list(islice(lines, _QUOTING_LINES))
    quoted = _has_spreadsheet_quotes("".join(top), is_whole=len(top) < _QUOTING_LINES)
    rows = _rows(path, chain(top, lines), "\t", quoted)
    return Delimited(str(path), rows, request, "tab").pairs("quotes around cells are not text" * quoted)


def _lines(path: Path, request: Request) -> Iterator[str]:
    return (line.replace("\r", _CR_IN_CELL) + "\n" for line in read_lines(path, request.encoding))


def _sniffed(sample: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # The sniffer would take the apostrophes and quoted speech of prose for syntax.
    bare = re.sub(rf"{_QUOTED}|['\"]", "", sample[:_SNIFFED_CHARACTERS])
    rows = [line for line in bare.split("\n") if any(separator in line for separator in _SEPARATORS)]
    try:
        return sniffer.sniff("\n".join(rows), "".join(_SEPARATORS)).delimiter
    except csv.Error:
        return ","


def _has_spreadsheet_quotes(sample: str, is_whole: bool) -> bool:
    """Quotes enclose whole cells only, and either every cell of text or just those that need them."""
    if '"' not in sample:
        return False
    cells, end = [], 0
    while cell := _TSV_CELL.match(sample, end):
        cells.append(cell[0][:-1])
        end = cell.end()
    if end < len(sample) and (is_whole or not re.fullmatch(_QUOTED, f'{sample[end:]}"')):
        return False
    inside = [cell[1:-1] for cell in cells if cell.startswith('"')]
    if not inside or any("\t" in cell and "\n" in cell for cell in inside):
        return False  # Such a quote opens in one row and closes in another.
    if any(re.search('["\t\n]', cell) for cell in inside):
        return True
    header_width = sample.partition("\n")[0].count("\t") + 1
    plain = [cell for cell in cells[header_width:] if cell and not cell.startswith('"') and is_text(cell)]
    is_for_commas = all(re.search("[,;]", cell) for cell in inside) and "," not in "".join(plain)
    return is_for_commas or (not plain and len(cells) > header_width)


def _rows(path: Path, lines: Iterable[str], separator: str, quoted: bool) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=quoted,
        strict=True,
    )
    start = 1
    try:
        for cells in reader:
            yield start, [cell.replace(_CR_IN_CELL, "\r") for cell in cells]
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start}: {error}. Check its quotes (one inside a quoted cell is written twice), "
            f"and that the separator is a {_SEPARATORS[separator]}."
        ) from error
