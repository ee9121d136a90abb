"""Reads parallel text as people keep it: two files, TSV, CSV, TMX or JSON Lines, plain or gzipped."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from reorder_tf.errors import InputError
from reorder_tf.text.lines import MAX_LINE_CHARACTERS, open_bytes, read_lines, zip_lines

_HEADER_DEPTH = 10  # A title and some empty rows may stand above the header.
_LANGUAGE_NAMES = {"english": "en", "persian": "fa", "farsi": "fa", "انگلیسی": "en", "فارسی": "fa"}
_SIDE_NAMES = (("source", "target"), ("src", "tgt"), ("src", "trg"), ("source_text", "target_text"))
_CR_IN_CELL = "\udc0d"  # Hides a lone CR from the csv module. No decoded line holds a surrogate.
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

Row = tuple[int, list[str]]


class Pair(NamedTuple):
    line: int
    source: str
    target: str


def read_two_files(source: Path, target: Path, encoding: str = "utf-8") -> Iterator[Pair]:
    rows = zip_lines((source, read_lines(source, encoding)), (target, read_lines(target, encoding)))
    return _without_blank_end(Pair(number, *row) for number, row in enumerate(rows, 1))


def read_one_file(
    path: Path, encoding: str = "utf-8", columns: Sequence[str] = (), languages: Sequence[str] = ("", "")
) -> Iterator[Pair]:
    """The name's ending gives the format; an unknown one means TSV. `columns` are names, or count from 1."""
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if ending == ".tmx":
        pairs = _read_tmx(path, columns or languages)
    elif ending in (".jsonl", ".ndjson", ".json"):
        pairs = _read_json_lines(path, encoding, [columns] if columns else [languages, *_SIDE_NAMES])
    else:
        pairs = _read_table(path, encoding, columns, languages, commas=ending == ".csv")
    return _without_blank_end(pairs)


def _without_blank_end(pairs: Iterable[Pair]) -> Iterator[Pair]:
    blank_since = None
    for pair in pairs:
        if not (pair.source.strip() or pair.target.strip()):
            blank_since = blank_since or pair.line
            continue
        yield from (Pair(line, "", "") for line in range(blank_since or pair.line, pair.line))
        blank_since = None
        yield pair


def _read_table(
    path: Path, encoding: str, columns: Sequence[str], languages: Sequence[str], commas: bool
) -> Iterator[Pair]:
    rows = _rows(path, encoding, commas)
    top = list(islice(rows, _HEADER_DEPTH))
    header, (source, target) = _find_columns(path, top, columns, languages)
    width = len(top[header][1]) if header >= 0 else 0
    for line, cells in chain(top[header + 1 :], rows):
        if "".join(cells).strip():
            width = width or len(cells)
            # In a CSV, a row of another width has an unquoted comma, which would shift its cells.
            if width <= max(source, target) or (commas and len(cells) != width):
                raise InputError(
                    f"{path}, line {line}: found {len(cells)} column(s), expected "
                    f"{max(width, source + 1, target + 1)}. The separator must be "
                    + ("a comma (not ';'), and a cell that holds one must be quoted" if commas else "a tab")
                    + ". Remove any title above the table, and check --columns."
                )
        cells += [""] * (max(source, target) + 1 - len(cells))
        yield Pair(line, cells[source], cells[target])


def _rows(path: Path, encoding: str, commas: bool) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    lines = (line.replace("\r", _CR_IN_CELL) + "\n" for line in read_lines(path, encoding))
    reader = (
        csv.reader(lines, strict=True) if commas else csv.reader(lines, "excel-tab", quoting=csv.QUOTE_NONE)
    )
    start = 1
    try:
        for cells in reader:
            yield start, [cell.replace(_CR_IN_CELL, "\r").replace("\n", " ") for cell in cells]
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {start}: {error}. Check its quotes, and that the separator is a comma (not ';')."
        ) from error


def _find_columns(
    path: Path, top: list[Row], columns: Sequence[str], languages: Sequence[str]
) -> tuple[int, list[int]]:
    """The header's place in `top` (-1 if there is none), and the source and target columns."""
    numbered = all(column.isdecimal() for column in columns)
    numbers = [int(column) - 1 for column in columns] if columns and numbered else None
    if numbers and min(numbers) < 0:
        raise InputError("--columns counts from 1.")
    namings = [languages, *_SIDE_NAMES] if numbered else [columns]
    for place, (_, cells) in enumerate(top):
        labels = [_label(cell) for cell in cells]
        for naming in namings:
            names = [_label(name) for name in naming]
            if all(name and name in labels for name in names):
                return place, numbers or [labels.index(name) for name in names]
        known = [column for column, label in enumerate(labels) if label in _LANGUAGE_NAMES.values()]
        if numbered and len({labels[column] for column in known}) == 2:
            return place, numbers or known[:2]
    if not numbered:
        raise InputError(f"{path}: no header row names the columns {' and '.join(columns)}. Check --columns.")
    return -1, numbers or [0, 1]


def _label(cell: str) -> str:
    label = cell.strip().lower()
    return _LANGUAGE_NAMES.get(label, label)


def _read_json_lines(path: Path, encoding: str, namings: Sequence[Sequence[str]]) -> Iterator[Pair]:
    names = None
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip():
            yield Pair(number, "", "")
            continue
        try:
            record = json.loads(line, strict=False)
            record = record["translation"] if isinstance(record.get("translation"), dict) else record
            names = names or next(naming for naming in namings if all(name in record for name in naming))
            sides = [(record.get(name) or "").replace("\n", " ").encode().decode() for name in names]
        except (ValueError, AttributeError, StopIteration, RecursionError) as error:
            raise InputError(
                f"{path}, line {number}: expected one JSON object with two text fields. "
                "Name the fields with --columns."
            ) from error
        yield Pair(number, *sides)


def _read_tmx(path: Path, languages: Sequence[str]) -> Iterator[Pair]:
    """A pair's number is that of its translation unit."""
    if not all(languages):
        raise InputError(f"{path}: name the two languages with --source-lang and --target-lang.")
    with open_bytes(path) as stream:
        try:
            units = (element for _, element in ElementTree.iterparse(stream) if element.tag == "tu")
            for number, unit in enumerate(units, 1):
                sides = [_segment(unit, language) for language in languages]
                if max(map(len, sides)) > MAX_LINE_CHARACTERS:
                    raise InputError(
                        f"{path}, unit {number}: longer than {MAX_LINE_CHARACTERS:,} characters."
                    )
                yield Pair(number, *sides)
                unit.clear()
        except InputError:
            raise
        except DefusedXmlException as error:
            raise InputError(
                f"{path} declares XML entities, which TMX does not allow. Remove them."
            ) from error
        except ParseError as error:
            raise InputError(f"{path} is not well-formed XML: {error}.") from error
        except (LookupError, ValueError) as error:
            raise InputError(f"{path}: its encoding cannot be read ({error}). Save it as UTF-8.") from error


def _segment(unit: Element, language: str) -> str:
    for variant in unit.iter("tuv"):
        code = (variant.get(_XML_LANG) or variant.get("lang") or "").lower().replace("_", "-")
        if f"{code}-".startswith(f"{language.lower()}-") and (segment := variant.find("seg")) is not None:
            return _plain_text(segment).replace("\n", " ")
    return ""


def _plain_text(element: Element) -> str:
    # Only <hi> holds translated text. The other inline elements hold the original document's markup.
    inner = (
        ("".join(child.itertext()) if child.tag == "hi" else "") + (child.tail or "") for child in element
    )
    return (element.text or "") + "".join(inner)
