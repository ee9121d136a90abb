"""Tells plain lines from files that would break if they were translated line by line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.filling.registry import FORMATS
from reorder_tf.formats.lines import ending_of

# A corpus may be called news.pl or news.ts, so Perl and Qt's files are not among them.
_ENDINGS = (
    ".jsonl .ndjson .json5 .yaml .yml .toml .ini .conf .properties .ftl .rc",
    ".resx .resw .plist .stringsdict .tmx .tbx .ttx .mo .gmo .qm",
    ".svg .mdx .rst .adoc .tex .ipynb .js .jsx .tsx .vue .php .py",
    ".csv .tsv .xls .xlsx .xlsm .ods .doc .odt .rtf .pdf .ppt .pptx .odp .epub .idml .zip",
    ".ass .ssa .sbv .ttml",
)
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


def check_ending(path: Path) -> None:
    """Refuses a file that is named as something other than plain text."""
    if (ending := ending_of(path)) in " ".join(_ENDINGS).split():
        raise _refusal(path, f"a {ending} file")


def plain_lines(lines: Iterable[str], name: object) -> Iterator[str]:
    """The lines, unless they begin as those of another format do."""
    for number, line in enumerate(lines):
        signs = {} if number >= _EARLY_LINES else _EARLY_LINE
        for kind, sign in (*signs.items(), *(() if number else _FIRST_LINE.items())):
            if re.match(sign, line.strip()):
                raise _refusal(f"{name}, line {number + 1}", kind)
        yield line


def _refusal(where: object, kind: str) -> InputError:
    return InputError(
        f"{where}: this is {kind}, whose form would be lost line by line. `translate` takes plain text with "
        f"a sentence on each line, and with --input these files: {' '.join(FORMATS)}."
    )
