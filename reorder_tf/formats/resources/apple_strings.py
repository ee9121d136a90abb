"""Apple's .strings, kept as text so that an edit touches nothing else. Libraries drop its comments."""

import re
from pathlib import Path
from typing import NamedTuple, Self

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_text
from reorder_tf.formats.resources.texts import Key, Resource, Text, escaped, unescaped

_GAP = r"(?:\s|/\*.*?\*/|//[^\n]*)*+"
_WORD = r'"(?:[^"\\]|\\.)*+"|[\w$/:.-]++'
_ENTRY = re.compile(rf"(?s)({_GAP})({_WORD})(?:({_GAP}={_GAP})({_WORD}))?({_GAP};(?:[ \t]*//[^\r\n]*)?)")
_BETWEEN = re.compile(_GAP, re.DOTALL)


class _Line(NamedTuple):
    """An entry as it was written."""

    comments: str
    name: str
    equals: str
    value: str
    end: str


class AppleStrings(Resource):
    def __init__(self, path: Path, encoding: str, content: bytes | None = None) -> None:
        text = read_text(path, encoding) if content is None else content.decode()
        self._entries: list[_Line] = []
        self._places: dict[Key, int] = {}  # Of two entries with one key, the last counts.
        self.texts: dict[Key, Text] = {}
        at, line = 0, 1
        while found := _ENTRY.match(text, at):
            entry = _Line(*found.groups(""))
            key = Key((_text_of(entry.name),))
            self.texts[key] = Text(line + entry.comments.count("\n"), _text_of(entry.value or entry.name))
            self._places[key] = len(self._entries)
            self._entries.append(entry)
            at, line = found.end(), line + found[0].count("\n")
        self._end = text[at:]
        if rest := _BETWEEN.sub("", self._end, count=1):
            line += self._end.removesuffix(rest).count("\n")
            raise InputError(
                f'{path}, line {line}: not a .strings entry, such as "key" = "text";. '
                "Look for a missing quote or semicolon, or a comment that is not closed."
            )

    def put(self, key: Key, text: str, source: Self, origin: Key) -> None:
        if key not in self._places:
            new = source._entries[source._places[origin]]
            self._places[key] = len(self._entries)
            self._entries.append(new._replace(comments="\n" * ("\n" not in new.comments[:2]) + new.comments))
        entry = self._entries[self._places[key]]
        if text != _text_of(entry.value or entry.name):
            value = '"{}"'.format(escaped(text, '"'))
            self._entries[self._places[key]] = entry._replace(equals=entry.equals or " = ", value=value)

    def saved(self, language: str) -> bytes:
        return ("".join(map("".join, self._entries)) + self._end).encode()


def _text_of(word: str) -> str:
    return unescaped(word[1:-1]) if word.startswith('"') else word
