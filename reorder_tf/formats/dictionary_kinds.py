"""Knows a dictionary by its ending, or by how it begins: Toolbox has no ending of its own."""

import re
from pathlib import Path

from reorder_tf.formats.lines import ending_of, open_bytes

LIFT, TOOLBOX, TBX = "LIFT", "Toolbox", "TBX"
_ENDINGS = {".lift": LIFT, ".sfm": TOOLBOX, ".mdf": TOOLBOX, ".tbx": TBX}
_BEGINNINGS = {
    LIFT: rb"(?s)\W*<.*(?<=<)lift\s",
    TBX: rb"(?s)\W*<.*(?<=<)(?:tbx|martif)\s",
    TOOLBOX: rb"(?s)(?:\W*|.*[\r\n])\\(?:_sh|lx)\s",
}
_BEGINNING = 2000  # Bytes.


def dictionary_kind(path: Path) -> str | None:
    """None for any other file."""
    if (ending := ending_of(path)) in _ENDINGS or not path.is_file():  # A pipe can be read only once.
        return _ENDINGS.get(ending)
    with open_bytes(path) as stream:
        beginning = stream.read(_BEGINNING).replace(b"\0", b"")  # UTF-16 then reads as ASCII.
    return next((kind for kind, pattern in _BEGINNINGS.items() if re.match(pattern, beginning)), None)
