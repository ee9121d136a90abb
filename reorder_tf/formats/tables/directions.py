"""Tables that give each row's languages, as DeepL's glossaries and Google's phrasebooks do."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache

from reorder_tf.formats.pairs import OtherLanguages, Request
from reorder_tf.formats.states import words_of
from reorder_tf.formats.tables.headers import language_in, side_of
from reorder_tf.text.languages import (
    EXACT,
    NEAR,
    OTHER_REGION,
    base_code,
    choose,
    fit,
    is_widely_known,
    known_tag,
    tag_of,
)

Direction = tuple[str, str]  # Either may be empty.
Rows = Sequence[Sequence[str]]

_NAME = re.compile(r"(?:(source|src|target|tgt|trg) ?)?(?:lang|language|locale)(?: code| iso| id)?")
_PAIR_NAME = re.compile(r"lp|direction|(?:lang(?:uage)? ?)?pair|languages")
_BETWEEN = r"\s*(?:-*>|→|\||:| to )\s*", "_", "-"
_COMMONEST = 20


def language_columns(rows: Rows, request: Request) -> list[int]:
    """Those that mostly hold a language, or a pair such as `en-de`. The first row may be a header."""
    body = rows[1:] or rows
    found = []
    for column in range(max(map(len, body))):
        values = Counter(filter(None, (cells[column].strip() for cells in body if cells[column:])))
        commonest = values.most_common(_COMMONEST)
        if commonest and _is_language(commonest[0][0], request):
            known = sum(count for value, count in commonest if _is_language(value, request))
            if 2 * known > values.total():
                found.append(column)
    if len(found) == 2:  # `German` beside `Deutsch` is a translation.
        both = [{base_code(cells[n].strip()) for n in found} for cells in body if cells[found[1] :]]
        return found if 2 * sum(len(codes) == 2 for codes in both) > len(both) else []
    # And in the first two columns, `no` is a word unless it repeats.
    is_word = found in ([0], [1]) and len({tuple(cells[found[0] :][:1]) for cells in body}) == len(body)
    return found if len(found) == 1 and not is_word else []


def direction_reader(
    columns: Sequence[int], header: Sequence[str], sides: Sequence[int], body: Rows, request: Request
) -> Callable[[Sequence[str]], Direction]:
    """A function from a row to the languages of its source and target columns."""
    names = defaultdict(str, enumerate(header))
    if not columns or all(known_tag(language_in(names[side])) for side in sides):
        return lambda cells: ("", "")
    # --columns may take the file's target as the source.
    named_side = side_of(names[sides[0]])
    step = -1 if (sides[0] > sides[1] if named_side is None else named_side == 1) else 1
    if len(columns) == 2:
        source, target = columns[:: -step if _side_named(names[columns[0]]) == 1 else step]
        return lambda cells: (cells[source].strip(), cells[target].strip())

    column, name = columns[0], names[columns[0]]
    values = {cells[column].strip() for cells in body} - {""}
    if _hold_pairs(values, request) or _PAIR_NAME.fullmatch(words_of(name)):
        return lambda cells: _ordered(_halves(cells[column].strip()), step)
    fitting = [any(fit(language, value) is not None for value in values) for language in request.languages]
    if not (_NAME.fullmatch(words_of(name)) if name else any(fitting)):
        return lambda cells: ("", "")  # Such as the language that a text was first written in.
    side = _side_named(name)
    is_of_source = fitting == [True, False] if side is None else (side == 0) == (step == 1)
    return lambda cells: _ordered(["", cells[column].strip()], -1 if is_of_source else 1)


class Directions:
    """Says which rows are in the languages asked for, and which of those run the other way.

    `found` are the directions of the table's first rows, and `is_whole` says whether those are all its rows.
    """

    def __init__(self, name: str, found: Sequence[Direction], request: Request, is_whole: bool) -> None:
        self._wanted, self._worst, self._may_turn = list(request.languages), [OTHER_REGION] * 2, True
        suitable = {way: turned for way in found if (turned := self._is_turned(way)) is not None}
        if found and not suitable and is_whole:
            raise OtherLanguages(name, map(named, found), request.languages)
        # A glossary has a direction: its rows for the way back count only where it has no others.
        self._may_turn = not (request.terms and False in suitable.values())
        taken = [
            way[::-1] if turned else way for way, turned in suitable.items() if self._may_turn or not turned
        ]
        for side, wanted in enumerate(request.languages):
            labels = {way[side] for way in taken} - {""}
            if not wanted and len(set(map(tag_of, labels))) > 1:
                raise OtherLanguages(name, map(named, found), request.languages)
            self._wanted[side] = wanted or min(labels, default="")
            # Only the nearest target counts, so that `pt` takes no `pt-BR` from a table that has both.
            best = min((fit(self._wanted[side], label) or EXACT for label in labels), default=OTHER_REGION)
            self._worst[side] = best if side else max(best, NEAR)
        self.is_turned = cache(self._is_turned)

    def _is_turned(self, way: Direction) -> bool | None:
        """Whether the row runs the other way. None if it is in other languages."""
        if self._suits(way):
            return False
        return True if self._may_turn and self._suits(way[::-1]) else None

    def _suits(self, way: Sequence[str]) -> bool:
        return all(
            choose([wanted], [label], [worst]) == [0]
            for wanted, label, worst in zip(self._wanted, way, self._worst, strict=True)
            if wanted and label
        )


def named(way: Direction) -> str:
    """As in `en to de`."""
    return " to ".join(filter(None, way))


def _side_named(name: str) -> int | None:
    found = _NAME.fullmatch(words_of(name))
    return int(found[1].startswith("t")) if found and found[1] else None


def _ordered(labels: Sequence[str], step: int) -> Direction:
    source, target = labels[::step]
    return source, target


def _halves(pair: str) -> list[str]:
    return next((parts for mark in _BETWEEN if len(parts := re.split(mark, pair)) == 2), ["", pair])


def _hold_pairs(values: Collection[str], request: Request) -> bool:
    """`fr-ca` is Canadian French if French is the target, unless Catalan is the source."""
    if any(None not in choose(request.languages, _halves(value)) for value in values):
        return True
    is_target = any(fit(request.languages[1], value) is not None for value in values)
    return not is_target and all(value.islower() and all(map(known_tag, _halves(value))) for value in values)


def _is_language(value: str, request: Request) -> bool:
    def is_one(label: str) -> bool:
        is_word = len(label) <= 3 and label.istitle()
        tag = known_tag(label)
        return not is_word and (label in request.languages or (tag is not None and is_widely_known(tag)))

    return is_one(value) or all(label and is_one(label) for label in _halves(value))
