"""TSV and CSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import MAX_LINE_CHARACTERS, read_lines
from reorder_tf.formats.pairs import Pair, Request, say_skipped
from reorder_tf.formats.tables.columns import Row, is_text
from reorder_tf.formats.tables.headers import is_label
from reorder_tf.formats.tables.table import Delimited
from reorder_tf.runtime.progress import say

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma"}  # Of equals, the rarest in prose wins.
_SAMPLE_CHARACTERS = 500_000
_CR_IN_CELL = "\udc0d"  # Hides a lone CR from the csv module. No decoded line holds a surrogate.
_QUOTED = r'"(?:[^"]|"")*+"'
_TSV_CELL = re.compile(rf'(?:{_QUOTED}|[^"\t\n]*+)[\t\n]')
# As in `"Say ""no""."`, which nobody writes but a spreadsheet.
_ESCAPED = re.compile(r'"(?:[^"]*+(?<![\w.!?。！？])""[^"]++"")++[^"]*+"')
_QUOTES_REMOVED = "quotes around cells are not text"


def read_csv(path: Path, request: Request) -> Iterator[Pair]:
    """Commas, semicolons or tabs part the cells."""
    sample, _, lines = _sampled(path, request.encoding)
    hint = re.match(r'"?sep=([,;\t])"?\n', sample)  # Excel reads such a first line too.
    bare = re.sub(_QUOTED, "", sample).split("\n")
    separator = hint[1] if hint else max(_SEPARATORS, key=lambda mark: _lines_alike(bare, mark))
    name = _SEPARATORS[separator]
    rows = islice(_rows(path, lines, separator, quoted=True), bool(hint), None)
    return _table(path, rows, request, name).pairs(f"{name}s part the cells" * (separator != ","))


def read_tsv(path: Path, request: Request) -> Iterator[Pair]:
    """A quote is plain text, unless it is used just as a spreadsheet uses it."""
    sample, is_whole, lines = _sampled(path, request.encoding)
    quoted = _has_spreadsheet_quotes(sample, is_whole)
    return _table(path, _rows(path, lines, "\t", quoted), request, "tab").pairs(_QUOTES_REMOVED * quoted)


def read_column(path: Path, encoding: str) -> Iterator[str]:
    """One text a line, without the quotes that a spreadsheet has added. No quote joins two lines."""
    sample, is_whole, lines = _sampled(path, encoding)
    top = sample.split("\n")
    enclosed = sum(bool(re.fullmatch(_QUOTED, line)) for line in top)
    # A few lines of speech, or speech over several lines, show nothing.
    quoted = 2 < enclosed == sum('"' in line for line in top) and _has_spreadsheet_quotes(sample, is_whole)
    if quoted:
        say(f"{path}: {_QUOTES_REMOVED}.")
    return (_text(line[:-1], re.compile(_QUOTED) if quoted else _ESCAPED) for line in lines)


def _sampled(path: Path, encoding: str) -> tuple[str, bool, Iterator[str]]:
    """The file's beginning, whether that is all, and all its lines with their ends."""
    lines = (line.replace("\r", _CR_IN_CELL) + "\n" for line in read_lines(path, encoding))
    top, size = [], 0
    while size < _SAMPLE_CHARACTERS and (line := next(lines, "")):
        top.append(line)
        size += len(line)
    return "".join(top), size < _SAMPLE_CHARACTERS, chain(top, lines)


def _lines_alike(lines: Iterable[str], separator: str) -> int:
    """How many have its commonest count. csv.Sniffer gives up on ragged rows, and is slow on wide ones."""
    return max(Counter(line.count(separator) for line in lines if separator in line).values(), default=0)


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
            yield start, [_text(cell, None if quoted else _ESCAPED) for cell in cells]
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start}: {error}. Check its quotes (one inside a quoted cell is written twice), "
            f"and that the separator is a {_SEPARATORS[separator]}."
        ) from error


def _text(cell: str, enclosed: re.Pattern[str] | None) -> str:
    if enclosed and enclosed.fullmatch(cell):
        cell = cell[1:-1].replace('""', '"')
    return cell.replace(_CR_IN_CELL, "\r")


def _table(path: Path, rows: Iterator[Row], request: Request, separator: str) -> Delimited:
    return Delimited(str(path), _uncommented(path, rows) if request.terms else rows, request, separator)


def _uncommented(path: Path, rows: Iterable[Row]) -> Iterator[Row]:
    """In a glossary, `#` begins a comment, unless it begins the header."""
    is_first, skipped = True, Counter[str]()
    for line, cells in rows:
        if not (cells and cells[0].startswith("#")) or (is_first and cells[1:] and is_label(cells[0])):
            is_first = is_first and not cells
            yield line, cells
        elif cells[1:]:
            skipped["commented out with #"] += 1
    say_skipped(path, skipped)
