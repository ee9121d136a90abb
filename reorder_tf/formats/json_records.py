"""JSON Lines and JSON arrays. Their records are read as the rows of a table."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from reorder_tf.errors import InputError
from reorder_tf.formats.columns import Row
from reorder_tf.formats.lines import check_length, read_lines, read_text
from reorder_tf.formats.pairs import Pair, Request, listed
from reorder_tf.formats.table import SAMPLE_ROWS, Table

# Numbers stay as they were written, and NaN is a blank.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)
_VALUE_START = re.compile(r"\S")
_ARRAY_START = re.compile(r"\s*\[\s*(?:[{\[]|$)")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_MAX_FIELDS = 1000

Record = tuple[int, Any]


def read_json_lines(path: Path, request: Request) -> Iterator[Pair]:
    """One record a line, streamed. An array under this name is read as an array."""
    lines = read_lines(path, request.encoding)
    top = list(islice(lines, 1))
    if top and _ARRAY_START.match(top[0]):
        return _pairs(path, _records(path, 1, "\n".join(chain(top, lines)), is_whole=True), request)
    numbered = enumerate(chain(top, lines), 1)
    return _pairs(path, (record for line in numbered for record in _records(path, *line)), request)


def read_json(path: Path, request: Request) -> Iterator[Pair]:
    """An array of records, which are numbered from 1, or records one after another."""
    return _pairs(path, _records(path, 1, read_text(path, request.encoding), is_whole=True), request)


def _records(path: Path, line: int, text: str, is_whole: bool = False) -> Iterator[Record]:
    if not text.strip():
        yield line, None
    counted, end, is_first = 0, 0, True
    while found := _VALUE_START.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            line += text.count("\n", start, getattr(error, "pos", start))
            raise InputError(
                f"{path}, line {line}: not valid JSON ({getattr(error, 'msg', 'nested too deeply')}). "
                "Write one object a line, or one array of objects."
            ) from error
        is_document = is_whole and is_first and not text[end:].strip()
        array, is_first = _array_in(value) if is_document else None, False
        yield from enumerate(array, 1) if array else [(line, value)]


def _array_in(value: Any) -> list[Any] | None:
    """The records of `[...]`, or of a wrapper such as `{"data": [...]}`."""
    arrays = [
        part
        for part in (value.values() if isinstance(value, dict) else [value])
        if isinstance(part, list) and part and isinstance(part[0], dict | list)
    ]
    return arrays[0] if len(arrays) == 1 else None


def _pairs(path: Path, records: Iterator[Record], request: Request) -> Iterator[Pair]:
    top = list(islice(records, SAMPLE_ROWS))
    keys = {key.casefold(): key for _, record in top for key in _fields(record)}
    if len(keys) > _MAX_FIELDS:
        raise InputError(f"{path} has over {_MAX_FIELDS:,} fields. Write one object for each pair.")
    header = [(0, list(keys.values()))] if keys else []
    rows = _rows(path, chain(top, records), list(keys))
    table = Table(str(path), chain(header, rows), request, has_header=bool(keys))
    if keys and table.layout.is_guess:
        raise InputError(
            f"{path} has the fields {listed(list(keys.values()))}. Name the source and target with --columns."
        )
    return table.pairs()


def _fields(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {}
    # The form of Hugging Face's data sets.
    return record["translation"] if isinstance(record.get("translation"), dict) else record


def _rows(path: Path, records: Iterable[Record], keys: list[str]) -> Iterator[Row]:
    for line, record in records:
        where = f"{path}, line {line}"
        if not (record is None or isinstance(record, dict if keys else list)):
            raise InputError(f"{where}: expected a JSON object with two text fields.")
        fields = {key.casefold(): value for key, value in _fields(record).items()}
        cells = [_text(value) for value in (map(fields.get, keys) if keys else record or ())]
        check_length(where, *cells)
        if any(map(_NOT_TEXT.search, cells)):
            raise InputError(f"{where}: a \\u escape stands for a NUL or half a character. Remove it.")
        yield line, cells


def _text(value: Any) -> str:
    return json.dumps(value) if isinstance(value, bool) else value if isinstance(value, str) else ""
