"""Tells a table's header from its data, and finds the two sides in it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import regex

from reorder_tf.errors import InputError
from reorder_tf.formats.pairs import OtherLanguages, Request
from reorder_tf.formats.states import words_of
from reorder_tf.text.languages import base_code, choose, is_widely_known, known_tag

_SIDE_WORDS = (
    {"source", "src", "original", "msgid", "input"},
    {"target", "tgt", "trg", "translation", "translated", "msgstr", "output"},
)
_TEXT_WORDS = {"text", "sentence", "segment", "string", "term", "phrase"}
_HEADER_WORD = regex.compile(
    r"(?i)(?<![^\W_])(?:\L<words>)s?(?![^\W_])", words=_TEXT_WORDS.union(*_SIDE_WORDS)
)
_ROW_NUMBERS = {"id", "no"}  # Or Indonesian and Norwegian, above a column of text.
_STATES = {"fuzzy", "status", "state"}
_ADVICE = ", or choose the columns with --columns"
_CODE = regex.compile(r"[A-Za-z]{2,3}([-_]\w+)*")
# A dictionary's columns. The kinds of meaning are in the order of our preference.
_HEADWORD = regex.compile(r"(?i)(?:head ?)?words?|lemmas?|lexeme(?: form)?|entry|citation form|vernacular|lx")
_MEANINGS = [
    regex.compile(rf"(?i)(?:\pL+ )?(?:{names})(?:e?s)?(?:[ _(].*)?")
    for names in ("gloss|ge", "translation|meaning|sense", "definition")
]


class _Heading(NamedTuple):
    """`Target text (de)` has the side 1 and the language `de`. `Text` alone counts as the source."""

    side: int | None
    language: str


def named_sides(
    name: str, cells: Sequence[str], text_columns: Collection[int], request: Request, is_first: bool
) -> list[int] | None:
    """The source and target columns if `cells` are a header. The table's first row needs less proof."""
    labels = [_label(cell, column in text_columns) for column, cell in enumerate(cells)]
    languages = [label.language for label in labels]
    if request.columns and not request.numbers:
        return _complete(choose(request.columns, cells)) or _complete(choose(request.columns, languages))
    chosen = choose(request.languages, languages)
    if both := _complete(chosen):
        return both
    spoken = [column for column, language in enumerate(languages) if _is_language(language, is_first)]
    if len({known_tag(languages[column]) for column in spoken}) < 2 or not _differ(languages, spoken):
        return _by_side_words(labels, chosen, spoken, text_columns) or (
            _by_one_name(name, cells, chosen, text_columns, request) if is_first else None
        )
    if request.numbers:
        return request.numbers
    others = [column for column in spoken if column not in chosen]
    if not any(wanted and found is None for wanted, found in zip(request.languages, chosen, strict=True)):
        if by_words := _by_side_words(labels, chosen, [], text_columns):
            return by_words
        if len(others) == chosen.count(None):
            return [others.pop(0) if column is None else column for column in chosen]
    raise OtherLanguages(name, [cells[column].strip() for column in spoken], request.languages, _ADVICE)


def headword_sides(cells: Sequence[str], text: Sequence[int], languages: Sequence[str]) -> list[int] | None:
    """A dictionary's two columns, under a header such as `Headword, Gloss` or `Word, Notes, Spanish`."""
    names = dict(enumerate(cell.strip() for cell in cells))
    by_language = [n for n in choose(languages, list(map(language_in, cells))) if n is not None]
    headwords, glosses, translations, definitions = (
        [column for column in text if pattern.fullmatch(names.get(column, ""))]
        for pattern in (_HEADWORD, *_MEANINGS)
    )
    named = [*headwords[:1], *by_language, *glosses, *translations, *definitions]
    columns = list(dict.fromkeys([*named, *text]))[:2]
    # A row such as `word, Wort` is an entry.
    is_header = len(by_language) < 2 and (len(set(named)) > 1 or any(glosses))
    return sorted(columns) if is_header and columns[1:] else None


def could_be_text(cell: str) -> bool:
    """Whether a cell that names a column might also be a word to translate: `English` might, `en` not."""
    return side_of(cell) is None and not _CODE.fullmatch(cell.strip())


def side_of(cell: str) -> int | None:
    """0 if a header's cell names the source, and 1 if the target."""
    return _label(cell, True).side


def language_in(cell: str) -> str:
    """What may name a language in a header's cell."""
    return _label(cell, True).language


def is_label(cell: str) -> bool:
    """Whether it could head a table: it names a side or a language, or nothing at all."""
    side, language = _label(cell, False)
    return side is not None or not language or _is_language(language, True)


def _label(cell: str, holds_text: bool) -> _Heading:
    words = {word.lower().removesuffix("s") for word in _HEADER_WORD.findall(cell)}
    rest = _HEADER_WORD.sub("", cell).strip(" _-.:[]#*") if words else cell.strip().strip("#:* ")
    rest = regex.sub(r"^\((.*)\)$", r"\1", rest)
    if rest.lower().rstrip(".") in _ROW_NUMBERS and not holds_text:
        return _Heading(None, "")
    if not words or (rest and not known_tag(rest)):
        return _Heading(None, rest)
    sides = [side for side, side_words in enumerate(_SIDE_WORDS) if words & side_words]
    return _Heading(sides[0] if sides else None if rest else 0, rest)


def _is_language(label: str, is_first: bool) -> bool:
    # `It` and `No` are words, and so are short codes below the first row.
    is_word = len(label) <= 3 and (label.istitle() or not is_first)
    return not is_word and (tag := known_tag(label)) is not None and is_widely_known(tag)


def _differ(languages: Sequence[str], spoken: Sequence[int]) -> bool:
    """`Brazilian Portuguese` beside `português` is a pair; `pt-BR` beside `pt` is a header."""
    is_code = all(_CODE.fullmatch(languages[column]) for column in spoken)
    return is_code or len({base_code(languages[column]) for column in spoken}) > 1


def _by_side_words(
    labels: Sequence[_Heading], chosen: Sequence[int | None], spoken: Sequence[int], text: Collection[int]
) -> list[int] | None:
    found = list(chosen)
    text_first = sorted(range(len(labels)), key=lambda column: column not in text)
    for side in (1, 0):
        if found[side] is None:
            found[side] = next((n for n in text_first if labels[n].side == side and n not in found), None)
    if found[0] is None and len(spoken) == 1 and spoken[0] not in found and chosen[1] is None:
        found[0] = spoken[0]  # As in `English, Translation`.
    return _complete(found)


def _by_one_name(
    name: str, cells: Sequence[str], chosen: Sequence[int | None], text: Collection[int], request: Request
) -> list[int] | None:
    """A header that spells out one of the languages, and calls the other by a name that we do not know."""
    named = [column for column in chosen if column is not None]
    others = [column for column in text if column not in named and column < len(cells)]
    if not named or len(others) != 1 or request.numbers:
        return None
    language, other = cells[named[0]].strip(), cells[others[0]].strip()
    if words_of(other) in _STATES:
        raise OtherLanguages(name, [language], request.languages, _ADVICE)
    is_word = len(language) <= 3 and other.lower() != "key"
    if is_word or not known_tag(language) or base_code(language) == base_code(other):
        return None
    source, target = (others[0] if column is None else column for column in chosen)
    if source > target:
        raise InputError(
            f"{name}: cannot tell whether {language!r} and {other!r} are a header or a pair. "
            "Name both languages in a header row, "
            f"or give --columns {source + 1},{target + 1} or {target + 1},{source + 1}."
        )
    return [source, target]


def _complete(columns: Sequence[int | None]) -> list[int] | None:
    found = [column for column in columns if column is not None]
    return found if len(found) == len(columns) else None
