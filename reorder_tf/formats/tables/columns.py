"""Finds a table's source and target columns: by its header, or else by what they hold."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from reorder_tf.errors import InputError
from reorder_tf.formats.pairs import Request, listed
from reorder_tf.formats.tables.directions import language_columns
from reorder_tf.formats.tables.headers import could_be_text, headword_sides, named_sides
from reorder_tf.formats.tables.notes import heads_states, is_note
from reorder_tf.text.languages import known_tag

Row = tuple[int, list[str]]

_HEADER_DEPTH = 10  # A title and some notes may stand above the header.
_NUMBER = regex.compile(r"[^\p{L}\p{N}]*+\p{N}\P{L}*+|[-+]?[\d.,]++[eE][-+]?\d+")
# Ids, keys, addresses, time stamps and flags.
_IDENTIFIER = regex.compile(r"(?=.*(?:\d|\w[._/:@]+\w))[!-~]*[\w/]|(?i:true|false|null|nan)", regex.ASCII)
_PART_OF_SPEECH = regex.compile(
    r"(?i)(?:(?:n|v|a|[mf]|[nv][mfit]r?|s|pn|adj|adv|adp|pron?|prep|post|conj|det|num|inte?rj|intj|part|aux|propn"
    r"|noun|verb|adjective|adverb|pronoun|preposition|conjunction|interjection|numeral|particle"
    r"|proper|(?:in)?transitive)\b[. ]*)+"
)
_MOST, _MOSTLY_PARTS_OF_SPEECH = 0.9, 0.6  # Shares of a column's cells.
_CLEARLY_NUMBERS, _CLEARLY_IDS = 5, 3  # Fewer rows may be a glossary of error codes, or of formats.


class ColumnLayout(NamedTuple):
    """Columns count from 0."""

    source: int
    target: int
    header: Row | None
    text_columns: list[int]
    language_columns: list[int]
    is_guess: bool = False  # More than two columns hold text, and nothing names the sides.


class NoColumns(InputError):
    """The table does not have two columns of text, or not those that were named."""


def find_layout(name: str, rows: Sequence[Row], request: Request, has_header: bool = False) -> ColumnLayout:
    """`rows` are the table's first rows that are not blank."""
    table = [cells for _, cells in rows]
    languages = language_columns(table, request)
    if len(set(_text_columns(table, request)) - set(languages)) < 2:
        languages = []  # Then they are the text.
    is_first = True
    for place, row in enumerate(rows[: 1 if has_header else _HEADER_DEPTH]):
        if sum(bool(cell.strip()) for cell in row[1]) < 2:
            continue
        body = table[place + 1 :]
        text = _text_columns(body, request, languages)
        # R writes no name above its row numbers.
        if body and 0 not in text and all(filled_width(cells) == len(row[1]) + 1 for cells in body):
            row = row[0], ["", *row[1]]
        names = ["" if column in languages else cell for column, cell in enumerate(row[1])]
        sides = headword_sides(names, text, request.languages) if request.senses and is_first else None
        sides = sides or named_sides(name, names, text, request, is_first)
        if sides and not is_first and not _by_name(request) and _is_among_pairs(rows, place, sides):
            if not request.numbers and sides != text[:2]:
                raise InputError(
                    f"{name}, line {row[0]}: cannot tell whether this is the header or a pair. "
                    "Delete the rows above a header, or give the columns' numbers with --columns."
                )
            continue
        may_head = is_first and not _by_name(request)
        if sides or (may_head and (has_header or _heads_numbers(names, body) or heads_states(names, body))):
            plain = [column for column in text if not is_note("".join(names[column : column + 1]))]
            text = plain if plain[1:] and not sides else text
            source, target = request.numbers or sides or _two_of(name, text)
            is_guess = not (request.numbers or sides) and len(text) > 2
            return ColumnLayout(source, target, row, text, languages, is_guess)
        is_first = False
    if _by_name(request):
        first = next((cells for cells in table if filled_width(cells) > 1), table[0])
        raise NoColumns(
            f"{name}: no header names the columns {' and '.join(request.columns)}; it begins with "
            f"{listed([repr(cell[:30]) for cell in first])}. Check --columns."
        )
    text = _text_columns(table, request, languages)
    source, target = request.numbers or _two_of(name, text)
    return ColumnLayout(source, target, None, text, languages, not request.numbers and len(text) > 2)


def is_text(cell: str) -> bool:
    """Not a number or an identifier."""
    return not (_NUMBER.fullmatch(cell.strip()) or _IDENTIFIER.fullmatch(cell.strip()))


def filled_width(cells: Sequence[str]) -> int:
    """The row's width without its blank last cells."""
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1].strip()), 0)


def usual(widths: Iterable[int]) -> int:
    """The commonest width that can hold a pair, and the narrowest of equals."""
    counts = Counter(width for width in widths if width > 1)
    return min(counts, key=lambda width: (-counts[width], width), default=1)


def _by_name(request: Request) -> bool:
    return bool(request.columns) and not request.numbers


def _is_among_pairs(rows: Sequence[Row], place: int, sides: Sequence[int]) -> bool:
    """Whether a row such as `English, Deutsch` comes right after rows that look like those below it."""
    line, cells = rows[place]
    width = usual(filled_width(below) for _, below in rows[place:])
    above = [earlier for _, earlier in rows[:place] if filled_width(earlier) > 1]
    if rows[place - 1][0] < line - 1 or max(sides) >= min(width, len(cells)):
        return False
    like_pairs = sum(
        filled_width(earlier) == width
        and all(is_text(earlier[side]) for side in sides)
        and earlier[sides[0]].endswith(":") == earlier[sides[1]].endswith(":")  # Not as in `Author:, Ann`.
        for earlier in above
    )
    return 2 * like_pairs > len(above) and all(could_be_text(cells[side]) for side in sides)


def _text_columns(
    body: Sequence[Sequence[str]], request: Request, languages: Sequence[int] = ()
) -> list[int]:
    columns = {
        column: values
        for column in range(usual(map(len, body)))
        if column not in languages
        and (
            values := [cells[column].strip() for cells in body if "".join(cells[column : column + 1]).strip()]
        )
    }
    if request.senses and len(columns) > 2:
        columns = {n: values for n, values in columns.items() if not _holds_parts_of_speech(values)}
    text = [column for column, values in columns.items() if _holds_text(values)]
    is_full = len(text) > 1 and len(columns[text[1]]) == len(body) >= _CLEARLY_IDS
    if len(columns) != 2 and (is_full or not request.terms):
        return text
    # With nothing else to choose from, or only comments, `404` and `ID` are terms.
    text = [column for column, values in columns.items() if not _holds_row_numbers(values)]
    return text or list(columns)


def _holds_text(values: Sequence[str]) -> bool:
    is_constant = len(set(values)) == 1 and len(values) > 1 and known_tag(values[0]) is not None
    below_header = values[1:] or values
    return not is_constant and sum(not is_text(value) for value in below_header) < _MOST * len(below_header)


def _holds_parts_of_speech(values: Sequence[str]) -> bool:
    found = sum(bool(_PART_OF_SPEECH.fullmatch(value)) for value in values)
    return found > _MOSTLY_PARTS_OF_SPEECH * len(values)


def _holds_row_numbers(values: Sequence[str]) -> bool:
    numbers = [value for value in values if _NUMBER.fullmatch(value)]
    if len(numbers) < _MOST * (len(values) - 1) or len(numbers) < 2:
        return False
    counts_up = numbers[0] in ("0", "1") and all(b == str(int(a) + 1) for a, b in pairwise(numbers))
    return counts_up or len(numbers) >= _CLEARLY_NUMBERS


def _heads_numbers(cells: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether a word, or the blank that pandas writes, stands above a column of numbers."""
    return len(cells) > 2 and any(
        (is_text(cell) if cell.strip() else column == 0)
        and (values := [row[column] for row in body if len(row) == len(cells)])
        and all(_NUMBER.fullmatch(value) for value in values)
        for column, cell in enumerate(cells)
    )


def _two_of(name: str, text: Sequence[int]) -> Sequence[int]:
    if len(text) < 2:
        raise NoColumns(
            f"{name}: {f'only column {text[0] + 1}' if text else 'no column'} holds text; numbers and ids do "
            "not count. If they are meant, name the source and target with --columns, as in --columns 1,2."
        )
    return text[:2]
