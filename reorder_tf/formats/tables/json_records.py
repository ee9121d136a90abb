"""JSON Lines and JSON arrays. Their records are read as the rows of a table."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import check_length, read_lines, read_text
from reorder_tf.formats.pairs import Pair, Request, listed
from reorder_tf.formats.tables.columns import Row
from reorder_tf.formats.tables.headers import named_sides
from reorder_tf.formats.tables.notes import is_note
from reorder_tf.formats.tables.table import MAX_COLUMNS, Table, too_wide

# Numbers stay as they were written, and NaN is a blank.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None)
_VALUE_START = re.compile(r"\S")
_ARRAY_START = re.compile(r"\s*\[\s*(?:[{\[]|$)")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_ADVICE = 'Write an object for each pair, as in [{"source": "...", "target": "..."}]'

Record = tuple[int, Any]


def read_json_lines(path: Path, request: Request) -> Iterator[Pair]:
    """One record a line, streamed. An array under this name is read as an array."""

    def records() -> Iterator[Record]:
        lines = enumerate(read_lines(path, request.encoding), 1)
        return (record for line in lines for record in _records(path, *line))

    if _ARRAY_START.match(next(read_lines(path, request.encoding), "")):
        return read_json(path, request)
    return _pairs(path, records, request)


def read_json(path: Path, request: Request) -> Iterator[Pair]:
    """An array of records, which are numbered from 1, or records one after another."""
    records = list(_records(path, 1, read_text(path, request.encoding), is_whole=True))
    return _pairs(path, lambda: iter(records), request)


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
        # A resource file may well have the keys `English` and `German` among others.
        if is_document and not array and sum(not is_note(key) for key in _fields(value)) > 2:
            raise InputError(
                f"{path} maps keys to values, and holds no array of pairs. {_ADVICE}, "
                "or give an app's two resource files with --source and --target."
            )
        yield from enumerate(array, 1) if array else [(line, value)]


def _array_in(value: Any) -> list[Any] | None:
    """The records of `[...]`, or of a wrapper such as `{"data": [...]}`."""
    arrays = [
        part
        for part in (value.values() if isinstance(value, dict) else [value])
        if isinstance(part, list) and part and isinstance(part[0], dict | list)
    ]
    return arrays[0] if len(arrays) == 1 else None


def _pairs(path: Path, records: Callable[[], Iterator[Record]], request: Request) -> Iterator[Pair]:
    keys: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for line, record in records():  # All of them, since only the last may be marked as fuzzy.
        fields = {key.casefold(): key for key in _fields(record)}
        keys |= fields
        uses.update(fields.keys())
        if len(keys) > MAX_COLUMNS or (isinstance(record, list) and len(record) > MAX_COLUMNS):
            raise too_wide(f"{path}, line {line}")
    names = list(keys.values())
    # Keys that neither repeat nor name the sides are text, or the keys of a resource file.
    is_unique = keys and sum(count > 1 for count in uses.values()) < 2 and not request.columns
    if is_unique and not named_sides(str(path), names, range(len(names)), request, True):
        raise _unnamed(path, names)
    rows = chain([(0, names)] if keys else [], _rows(path, records(), list(keys)))
    table = Table(str(path), rows, request, has_header=bool(keys))
    if keys and table.layout.is_guess:
        raise _unnamed(path, names)
    return table.pairs()


def _unnamed(path: Path, names: list[str]) -> InputError:
    return InputError(
        f"{path} has the fields {listed(names)}, which name no source and target. "
        f"{_ADVICE}, or name the two fields with --columns."
    )


def _fields(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {}
    # A state or a context counts wherever it stands, as in `"meta": {"status": "draft"}`.
    parts = [part for part in (*record.values(), record) if isinstance(part, dict)]
    # The form of Hugging Face's data sets.
    texts = record["translation"] if isinstance(record.get("translation"), dict) else record
    notes = {
        key: value
        for part in parts
        if part is not texts and len(part) <= MAX_COLUMNS
        for key, value in part.items()
        if is_note(key)
    }
    return {**texts, **notes, **texts}  # The texts come first, and no note replaces one.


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
    if isinstance(value, list):  # Flags, or the plural forms of a message that has one form.
        value = "fuzzy" if "fuzzy" in value else value[0] if len(value) == 1 else None
    return json.dumps(value) if isinstance(value, bool) else value if isinstance(value, str) else ""
