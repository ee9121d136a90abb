"""The columns that say something about a row's pair: its state and its context."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from reorder_tf.formats.resources.drafts import is_drafts_table, unguarded
from reorder_tf.formats.states import CONTEXT, is_approval, suits, tells_state, why_unapproved, words_of
from reorder_tf.formats.tables.headers import language_in
from reorder_tf.text.languages import fit, known_tag

# Weblate guards a cell against being taken for a formula.
_GUARDED = re.compile(r"'([-=+@|%].*)'", re.DOTALL)


@lru_cache(4096)
def is_note(name: str) -> bool:
    """Whether a column of this name holds states or contexts."""
    words = words_of(name)
    return bool(CONTEXT.fullmatch(words) or tells_state(words) or _qualified(words))


def heads_states(cells: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether a name such as `Status` stands above states, in a row that is therefore a header."""
    names = [(column, name) for column, name in enumerate(map(words_of, cells)) if tells_state(name)]
    fields = ((name, row[column]) for column, name in names if column > 1 for row in body if row[column:])
    return any(is_approval(*field) or why_unapproved([field]) for field in fields)


class Notes:
    """Reads a row's state and context. `header` may be empty, and `body` holds the table's first rows."""

    def __init__(self, header: Sequence[str], sides: Sequence[int], body: Sequence[Sequence[str]]) -> None:
        names = ["" if column in sides else words_of(cell) for column, cell in enumerate(header)]
        self._states = {
            column: name
            for column, name in _state_columns(header, names, sides)
            if 2 * sum(not suits(name, cells[column]) for cells in body if cells[column].strip())
            <= sum(bool(cells[column].strip()) for cells in body)
        }
        # Where some rows are called approved, a word that we do not know means something else.
        self._strict = [
            column
            for column, name in self._states.items()
            if name != "flags" and any(is_approval(name, cells[column]) for cells in body)
        ]
        self._context = next((column for column, name in enumerate(names) if CONTEXT.fullmatch(name)), None)
        self._is_weblate = {"fuzzy", "developer comments"} <= set(names)
        self._is_drafts_table = is_drafts_table(header)

    def why_unapproved(self, cells: Sequence[str]) -> str | None:
        """The reason to skip the row, if it has one."""
        if not self._states:
            return None
        if reason := why_unapproved((name, cells[column]) for column, name in self._states.items()):
            return reason
        unknown = (n for n in self._strict if cells[n].strip() and not is_approval(self._states[n], cells[n]))
        return next((f"with an unknown {self._states[column]}" for column in unknown), None)

    def context(self, cells: Sequence[str]) -> str:
        return "" if self._context is None else self.text(cells[self._context]).strip()

    def text(self, cell: str) -> str:
        """A cell's text, without the apostrophe that kept a spreadsheet from taking it for a formula."""
        if self._is_drafts_table:
            return unguarded(cell)
        guarded = self._is_weblate and _GUARDED.fullmatch(cell)
        return guarded[1].replace(r"\|", "|") if guarded else cell


def _state_columns(
    header: Sequence[str], names: Sequence[str], sides: Sequence[int]
) -> Iterator[tuple[int, str]]:
    """Those that speak of our two sides, and not of other languages."""
    languages = [language_in(cell) for column, cell in enumerate(header) if column in sides]
    for column, name in enumerate(names):
        if tells_state(name):
            # A term base repeats these columns after each language's terms.
            is_next = any(side < column and name not in names[side:column] for side in sides)
            if is_next or names.count(name) == 1:
                yield column, name
        elif qualified := _qualified(name):
            state, label = qualified
            if any(fit(label, language) is not None for language in languages):
                yield column, state


def _qualified(name: str) -> tuple[str, str] | None:
    """The state and the language in `Status [de]` or `pt_BR fuzzy`."""
    words = name.split()[:6]
    for cut in range(1, len(words)):
        for state, language in (words[:cut], words[cut:]), (words[cut:], words[:cut]):
            if tells_state(" ".join(state)) and known_tag("-".join(language)):
                return " ".join(state), "-".join(language)
    return None
