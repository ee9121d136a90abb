"""Toolbox and Shoebox databases, with the markers of MDF (Coward and Grimes 2000)."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.dictionaries.concepts import Concept, glosses_in, senses_in
from reorder_tf.formats.lines import read_lines

_HEADWORDS = r"\lx"
_LANGUAGES = "enr"  # English, the national language and the regional one end the markers of their fields.
_FIELD = re.compile(r"\\(\S*)\s*(.*)")
_STYLE = re.compile(r"\bf[verns]:|\|f[a-z]\{|\}")  # As in `fv:word` and `|fv{two words}`.


class _Field(NamedTuple):
    line: int
    marker: str
    text: str


def read_toolbox(path: Path, encoding: str, wants_english: bool) -> Iterator[Concept]:
    """A concept for each sense of an entry or subentry. A language is labelled by its glosses' marker."""
    records = _groups(_fields(path, encoding), ["lx"])
    if not records:
        raise InputError(rf"{path} has no \lx field. Give its headwords that marker, and its glosses \ge.")
    # Where English is not wanted, its fields often hold another language.
    labels = "en" if wants_english else r"\ge", r"\gn", r"\gr"
    for entry in (entry for record in records for entry in _entries(record)):
        forms = [form for text in _texts(entry, "lc", "lx", "se", "va") for form in senses_in(text)]
        avoided = frozenset(forms) - frozenset(forms[:1])
        senses = [_meanings(sense) for sense in _groups(entry, ["lx", "se", "sn", "ps"])]
        for meanings in list(filter(any, senses)) or senses[:1]:
            words = {_HEADWORDS: forms, **dict(zip(labels, meanings, strict=True))}
            yield Concept(entry[0].line, words, avoided, (_HEADWORDS,))


def _fields(path: Path, encoding: str) -> Iterator[_Field]:
    """A field goes on until a line begins with a backslash."""
    start, marker, lines = 0, "", list[str]()
    for number, line in enumerate((*read_lines(path, encoding), "\\"), 1):
        if field := _FIELD.match(line):
            yield _Field(start, marker, _STYLE.sub("", " ".join(lines)).strip())
            start, marker, lines = number, field[1], [field[2]]
        else:
            lines.append(line)


def _entries(record: Sequence[_Field]) -> list[list[_Field]]:
    """The main entry and its subentries. MDF's alternate hierarchy puts these under the main one's senses."""
    entries: list[list[_Field]] = [[]]
    own, is_under_sense = entries[0], False
    for field in record:
        if field.marker == "se":
            entries.append(own := [])
        elif field.marker == "sn":
            # A subentry's own senses count from 1.
            is_first = field.text.startswith("1") or not field.text
            if is_under_sense and not (is_first or _texts(own, "sn")):
                own = entries[0]
            is_under_sense |= own is entries[0]
        own.append(field)
    return entries


def _meanings(sense: Sequence[_Field]) -> list[list[str]]:
    """In each language, its glosses and reversals, or for want of those its definition."""
    return [
        glosses_in(glosses)
        if (glosses := _texts(sense, f"g{language}", f"r{language}"))
        else senses_in(";".join(_texts(sense, f"d{language}")))
        for language in _LANGUAGES
    ]


def _groups(fields: Iterable[_Field], openers: Collection[str]) -> list[list[_Field]]:
    groups: list[list[_Field]] = []
    for field in fields:
        if field.marker in openers:
            groups.append([])
        if groups:
            groups[-1].append(field)
    return groups


def _texts(fields: Sequence[_Field], *markers: str) -> list[str]:
    return [field.text for marker in markers for field in fields if field.marker == marker and field.text]
