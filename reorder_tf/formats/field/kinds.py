"""Tells linguists' formats by their ending or by how they begin. Toolbox and USFM share their endings."""

import re
from enum import StrEnum
from pathlib import Path

from reorder_tf.formats.lines import ending_of, open_bytes


class FieldFormat(StrEnum):
    """Each value is the format's name in a message."""

    FLEX = "FLEx"
    ELAN = "ELAN"
    LIFT = "LIFT"
    TBX = "TBX"
    TOOLBOX = "Toolbox"
    USFM = "USFM"


_ENDINGS = {
    ".flextext": FieldFormat.FLEX,
    ".eaf": FieldFormat.ELAN,
    ".lift": FieldFormat.LIFT,
    ".tbx": FieldFormat.TBX,
    ".mdf": FieldFormat.TOOLBOX,
    ".usfm": FieldFormat.USFM,
}
_BEGINNINGS = {
    FieldFormat.FLEX: rb"(?s)\W*<.*(?<=<)interlinear-text\b",
    FieldFormat.ELAN: rb"(?s)\W*<.*(?<=<)ANNOTATION_DOCUMENT\s",
    FieldFormat.LIFT: rb"(?s)\W*<.*(?<=<)lift\s",
    FieldFormat.TBX: rb"(?s)\W*<.*(?<=<)(?:tbx|martif)\s",
    FieldFormat.USFM: rb"(?s)(?!.*\\lx\s)\W*\\id\s",
    FieldFormat.TOOLBOX: rb"(?s)(?:\W*|.*[\r\n])\\(?:_sh|lx)\s",
}
_BEGINNING = 2000  # Bytes.


def field_format(path: Path) -> FieldFormat | None:
    """None for any other file."""
    if (ending := ending_of(path)) in _ENDINGS or not path.is_file():  # A pipe can be read only once.
        return _ENDINGS.get(ending)
    with open_bytes(path) as stream:
        beginning = stream.read(_BEGINNING).replace(b"\0", b"")  # UTF-16 then reads as ASCII.
    found = next((kind for kind, pattern in _BEGINNINGS.items() if re.match(pattern, beginning)), None)
    if found or ending != ".sfm":
        return found
    return FieldFormat.USFM if re.search(rb"\\v \d", beginning) else FieldFormat.TOOLBOX
