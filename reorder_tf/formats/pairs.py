"""The request that every reader of parallel text takes, and the pairs that it returns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import say

_UNUSABLE = "\0"  # No text that we read holds one.


class Pair(NamedTuple):
    """`line` is a number, or a place such as `menus.po:12` where a number would not tell enough."""

    line: int | str
    source: str
    target: str
    context: str = ""  # A msgctxt, a resname, or a table's context column.


class Request(NamedTuple):
    """How the user wants a file read. `columns` are names, or count from 1; languages may be empty."""

    encoding: str = "utf-8"
    columns: Sequence[str] = ()
    languages: Sequence[str] = ("", "")
    terms: bool = False  # Whether it is a glossary or a dictionary.
    senses: bool = False  # Whether it is a dictionary.

    @property
    def numbers(self) -> list[int] | None:
        """The columns from 0, if they were given as numbers."""
        if not (self.columns and all(column.strip().isdecimal() for column in self.columns)):
            return None
        numbers = [int(column) - 1 for column in self.columns]
        if min(numbers) < 0 or len(set(numbers)) < len(numbers):
            raise InputError("--columns takes two different columns, and counts from 1.")
        return numbers

    @property
    def labels(self) -> Sequence[str]:
        """What the two sides should be called in the file."""
        return self.columns if self.columns and not self.numbers else self.languages


class OtherLanguages(InputError):
    """A sound file that does not hold the languages that were asked for."""

    def __init__(self, name: object, found: Iterable[str], wanted: Sequence[str], advice: str = "") -> None:
        self.found = list(dict.fromkeys(filter(None, found)))
        problem = f"but not {' to '.join(side or '?' for side in wanted)}. " if any(wanted) else "so "
        super().__init__(
            f"{name} has {listed(self.found)}, {problem}"
            f"{'Name' if any(wanted) else 'name'} two with --source-lang and --target-lang{advice}."
        )


def unusable(line: int | str, reason: str) -> Pair:
    """A line that gives no pair. It keeps its place, with a blank target, so that cleaning lists it."""
    return Pair(line, _UNUSABLE + reason, "")


def why_unusable(source: str) -> str | None:
    """The reason, if this is the source of an `unusable` pair."""
    return source[1:] if source.startswith(_UNUSABLE) else None


def say_skipped(name: object, skipped: Counter[str]) -> None:
    """Says on stderr how many of a file's pairs were skipped, for each reason."""
    if skipped:
        say(f"{name}: skipped {listed([f'{count:,} {reason}' for reason, count in skipped.most_common()])}.")


def without_blank_end(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Blank lines count only if text follows them."""
    blank: list[int | str] = []
    for pair in pairs:
        if pair.source.strip() or pair.target.strip():
            yield from (Pair(line, "", "") for line in blank)
            blank.clear()
            yield pair
        else:
            blank.append(pair.line)


def listed(names: Sequence[str], most: int = 12) -> str:
    """As in `a, b and c`."""
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
