"""Turns a table's rows into pairs, says which columns it took, and accounts for every row."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from reorder_tf.errors import InputError
from reorder_tf.formats.columns import Layout, NoColumns, Row, filled_width, find_layout, is_text, usual
from reorder_tf.formats.pairs import Pair, Request, listed, unusable, without_blank_end
from reorder_tf.runtime.progress import say, warn

SAMPLE_ROWS = 1000
_ENOUGH_ROWS = 3


class Table:
    """Reads the first rows at once, to find the layout. Cells cannot shift in it; in `Delimited` they can."""

    def __init__(self, name: str, rows: Iterable[Row], request: Request, has_header: bool = False) -> None:
        self.name, self._rest = name, iter(rows)
        self._top = list(islice(self._rest, SAMPLE_ROWS))
        self._filled = [row for row in self._top if filled_width(row[1])]
        self._check_shape()
        self.layout: Layout = find_layout(name, self._filled, request, has_header)
        self._needed = max(self.layout.source, self.layout.target) + 1
        if self._needed > (widest := max(len(cells) for _, cells in self._filled)):
            raise NoColumns(f"{name} has {widest} column(s), not {self._needed}. Check --columns.")

    def pairs(self, remark: str = "") -> Iterator[Pair]:
        """Says first what it takes, with the `remark` on how the file was read."""
        self._describe(remark)
        return without_blank_end(self._pairs())

    def _check_shape(self) -> None:
        if not self._filled:
            raise NoColumns(f"The corpus is empty: there are no sentence pairs in {self.name}.")

    def _problem(self, line: int, cells: Sequence[str]) -> str | None:
        return None

    def _pairs(self) -> Iterator[Pair]:
        source, target, header, *_ = self.layout
        for line, cells in chain(self._top, self._rest):
            if header and line <= header[0]:
                if line < header[0] and sum(bool(cell.strip()) for cell in cells) > 1:
                    yield unusable(line, "above the header")
            elif header and cells == header[1]:
                yield unusable(line, "the header again")
            elif problem := self._problem(line, cells):
                yield unusable(line, problem)
            else:
                padded = cells if len(cells) >= self._needed else cells + [""] * self._needed
                yield Pair(line, padded[source].replace("\n", " "), padded[target].replace("\n", " "))

    def _describe(self, remark: str) -> None:
        source, target, header, text_columns, is_guess = self.layout
        names = dict(enumerate(cell.strip() for cell in header[1])) if header else {}
        sides = [f"column {n + 1}" + (f" ({names[n]})" if names.get(n) else "") for n in (source, target)]
        above = sum(line < header[0] for line, _ in self._filled) if header else 0
        remarks = ["no header" if not header else f"{above} line(s) above the header left out" * bool(above)]
        said = "; ".join(filter(None, [f"{sides[0]} is the source, {sides[1]} the target", *remarks, remark]))
        say(f"{self.name}: {said}.")
        if is_guess:
            numbers = listed([str(column + 1) for column in text_columns])
            warn(f"{self.name}: columns {numbers} all hold text. To take others, give --columns.")


class Delimited(Table):
    """A table in a text file, where a stray or missing separator shifts the cells of a row."""

    def __init__(self, name: str, rows: Iterable[Row], request: Request, separator: str) -> None:
        self._separator = separator
        super().__init__(name, rows, request)
        header = self.layout.header
        body = [cells for line, cells in self._filled if not header or line > header[0]]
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
