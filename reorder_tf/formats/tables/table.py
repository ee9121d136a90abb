"""Turns a table's rows into pairs, says which columns it took, and accounts for every row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from reorder_tf.errors import InputError
from reorder_tf.formats.pairs import Pair, Request, listed, say_skipped, unusable, without_blank_end
from reorder_tf.formats.tables.columns import NoColumns, Row, filled_width, find_layout, is_text, usual
from reorder_tf.formats.tables.directions import Directions, direction_reader, named
from reorder_tf.formats.tables.notes import Notes
from reorder_tf.runtime.progress import say, warn

MAX_COLUMNS = 1000
SHEET_COLUMNS = 16_384  # A spreadsheet may pad a row with blank cells up to its own width.
_SAMPLE_ROWS, _SAMPLE_CELLS = 1000, 50_000
_ENOUGH_ROWS = 3
_KEY = re.compile(r"[A-Za-z][A-Za-z\d]*+[._][\w.-]*\w", re.ASCII)


def too_wide(where: str) -> InputError:
    """The error for a row past the limit."""
    return InputError(f"{where}: more than {MAX_COLUMNS:,} cells. Give each pair a row of its own.")


class Table:
    """Rows of cells, from any kind of file. It reads the first rows at once, to find the columns."""

    def __init__(self, name: str, rows: Iterable[Row], request: Request, has_header: bool = False) -> None:
        self.name, self._request, self._rest = name, request, map(self._bounded, rows)
        self._top, is_whole = _sample(self._rest)
        self._filled = [row for row in self._top if filled_width(row[1])]
        self._check_shape()
        self.layout = find_layout(name, self._filled, request, has_header)
        sides = self.layout.source, self.layout.target
        self._needed, self._widest = max(sides) + 1, max(len(cells) for _, cells in self._filled)
        if self._needed > self._widest:
            raise NoColumns(f"{name} has {self._widest} column(s), not {self._needed}. Check --columns.")
        start, header = self.layout.header or (-1, [])
        self._widest = max(self._widest, len(header))
        self._body = [cells for line, cells in self._filled if line > start]
        body = [self._padded(cells) for cells in self._body if cells != header]
        self._notes = Notes(header, sides, body)
        self._languages_of = direction_reader(self.layout.language_columns, header, sides, body, request)
        self._found = list(filter(any, dict.fromkeys(map(self._languages_of, body))))
        self._directions = Directions(name, self._found, request, is_whole)

    def pairs(self, remark: str = "") -> Iterator[Pair]:
        """Says on stderr which columns it takes, and adds the `remark` on how the file was read."""
        self._describe(remark)
        return without_blank_end(self._pairs())

    def _bounded(self, row: Row) -> Row:
        line, cells = row
        if len(cells) > SHEET_COLUMNS or any(cells[MAX_COLUMNS:]):
            raise too_wide(f"{self.name}, line {line}")
        return line, cells[:MAX_COLUMNS]

    def _padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (self._widest - len(cells))

    def _check_shape(self) -> None:
        if not self._filled:
            raise NoColumns(f"The corpus is empty: there are no sentence pairs in {self.name}.")

    def _problem(self, line: int, cells: Sequence[str]) -> str | None:
        return None

    def _pairs(self) -> Iterator[Pair]:
        header, skipped = self.layout.header, Counter[str]()
        for line, cells in chain(self._top, self._rest):
            if header and line <= header[0]:
                if line < header[0] and sum(bool(cell.strip()) for cell in cells) > 1:
                    yield unusable(line, "above the header")
            elif header and cells == header[1]:
                yield unusable(line, "the header again")
            elif problem := self._problem(line, cells):
                yield unusable(line, problem)
            else:
                yield from self._pair(line, self._padded(cells), skipped)
        say_skipped(self.name, skipped)

    def _pair(self, line: int, cells: Sequence[str], skipped: Counter[str]) -> Iterator[Pair]:
        source, target = (self._notes.text(cells[column]) for column in self.layout[:2])
        languages = self._languages_of(cells)
        if (is_turned := self._directions.is_turned(languages)) is None:
            skipped[f"in {named(languages)}"] += 1
        elif reason := self._notes.why_unapproved(cells):
            skipped[reason] += 1
        else:
            source, target = (target, source) if is_turned else (source, target)
            yield Pair(line, source, target, self._notes.context(cells))

    def _describe(self, remark: str) -> None:
        source, target, header, text_columns, _, is_guess = self.layout
        names = dict(enumerate(cell.strip() for cell in header[1])) if header else {}
        sides = [f"column {n + 1}" + (f" ({names[n]})" if names.get(n) else "") for n in (source, target)]
        above = sum(line < header[0] for line, _ in self._filled) if header else 0
        remarks = ["no header" if not header else f"{above} line(s) above the header left out" * bool(above)]
        remarks.append("each row names its languages" * bool(self._found))
        said = "; ".join(filter(None, [f"{sides[0]} is the source, {sides[1]} the target", *remarks, remark]))
        say(f"{self.name}: {said}.")
        if self._request.terms:  # Terms may look like keys, and further columns are comments.
            return
        keys = sum(bool(_KEY.fullmatch(self._padded(cells)[source])) for cells in self._body)
        if keys >= _ENOUGH_ROWS and 2 * keys > len(self._body):
            warn(f"{self.name}: {sides[0]} holds keys, not sentences. Export the source text beside them.")
        if is_guess:
            numbers = listed([str(column + 1) for column in text_columns])
            warn(f"{self.name}: columns {numbers} all hold text. To take others, give --columns.")


def _sample(rows: Iterator[Row]) -> tuple[list[Row], bool]:
    """The first rows, and whether they are all."""
    top, cells = [], 0
    for row in rows:
        top.append(row)
        cells += len(row[1])
        if len(top) == _SAMPLE_ROWS or cells > _SAMPLE_CELLS:
            return top, False
    return top, True


class Delimited(Table):
    """A table in a text file, where a stray or missing separator shifts the cells of a row."""

    def __init__(self, name: str, rows: Iterable[Row], request: Request, separator: str) -> None:
        self._separator = separator
        super().__init__(name, rows, request)
        header, body = self.layout.header, self._body
        self._width = usual(map(len, body))
        if header:
            widths = set(map(filled_width, body))
            # Every row may have a column that the header does not name, or end in a separator.
            alike = separator == "tab" and len(body) >= _ENOUGH_ROWS and len(widths) == 1
            fits = alike or usual(map(filled_width, body)) <= len(header[1])
            self._width = max(len(header[1]), self._width if fits else 0)
        self._odd: list[int] = []

    def _check_shape(self) -> None:
        super()._check_shape()
        parted = [len(cells) > 1 for _, cells in self._filled]
        title = parted.index(True) if any(parted[: _ENOUGH_ROWS + 1]) else 0
        if 2 * sum(parted) < len(parted) - title:
            line = next(line for line, cells in self._filled if len(cells) < 2)
            raise NoColumns(
                f"{self.name}, line {line}: found 1 column, expected 2. The separator must be a tab, or "
                "in a file named .csv a comma or a semicolon."
            )

    def _problem(self, line: int, cells: Sequence[str]) -> str | None:
        if len(cells) == self._width or not (filled := filled_width(cells)):
            return None
        if self._request.terms and len(cells) >= self._needed:  # Only some terms have a comment.
            return None
        if len(cells) > self._width and filled <= self._needed:
            return None
        if len(cells) > self._width and self._separator != "tab":
            raise InputError(
                f"{self.name}, line {line}: found {len(cells)} columns, expected {self._width}. "
                f"The separator seems to be a {self._separator}, and a cell that holds one must be quoted."
            )
        self._odd.append(line)
        # Some programs leave blank last cells out. The sides are still in place if what precedes them is.
        is_in_place = self._needed == 2 or is_text(cells[0]) == (0 in self.layout.text_columns)
        if self._needed <= len(cells) < self._width and is_in_place:
            return None
        return f"{len(cells)} column(s) where the table has {self._width}"

    def _pairs(self) -> Iterator[Pair]:
        yield from super()._pairs()
        if self._odd:
            warn(
                f"{self.name}: {len(self._odd):,} row(s) do not have {self._width} columns. Look for a stray "
                f"or missing {self._separator} on line {listed([str(line) for line in self._odd], 5)}."
            )
