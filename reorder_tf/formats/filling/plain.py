"""Plain text, which is translated line by line, and the signs that a file is something else."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.filling.document import Gap, Saved, Warn
from reorder_tf.formats.lines import read_text

_FIRST_LINE = {
    "JSON": r'[\[{]\s*$|(?:\[\s*)?\{\s*"[^"]*"\s*:|\[\s*"[^"]*"\s*[,\]]',
    "XML or HTML": r"(?i:<\?xml|<!DOCTYPE|<(?:html|resources|xliff|tmx)\b)",
    "YAML": r"%YAML|---\s*$",
    "subtitles": r"WEBVTT|\[Script Info\]",
    "a program or a typeset document": r"<\?php|%PDF-|\{\\rtf|\\documentclass",
}
_EARLY_LINE = {
    "subtitles": r"[\d:]+[,.]\d{3} --> [\d:]+[,.]\d{3}",
    "PO": r'msg(?:id|ctxt) "',
    "Apple's strings": r'"[^"]*"\s*=\s*".*";\s*$',
}
_EARLY_LINES = 50


class TextDocument:
    """Each line with a letter in it is a gap."""

    def __init__(self, path: Path, encoding: str) -> None:
        self._lines = list(plain_lines(read_text(path, encoding).split("\n"), path))

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        for place, line in enumerate(self._lines):
            if any(map(str.isalpha, line)):
                yield Gap(place + 1, [line.strip()], partial(self._fill, place))

    def saved(self) -> Saved:
        return Saved("\n".join(self._lines).encode())

    def _fill(self, place: int, translations: list[str], needs_review: bool) -> None:
        line = self._lines[place]
        # An approved translation may hold a line feed that its source did not.
        self._lines[place] = line.replace(line.strip(), translations[0].replace("\n", " "), 1)


def plain_lines(lines: Iterable[str], name: object) -> Iterator[str]:
    """Yields the lines, but raises InputError if they begin as those of another format do."""
    for number, line in enumerate(lines):
        signs = {} if number >= _EARLY_LINES else _EARLY_LINE
        for kind, sign in (*signs.items(), *(() if number else _FIRST_LINE.items())):
            if re.match(sign, line.strip()):
                raise InputError(
                    f"{name}, line {number + 1}: this is {kind}, whose form would be lost line by line. "
                    "Save it as a file with the ending of its format.",
                    flags="Then give that file with --input.",
                )
        yield line
