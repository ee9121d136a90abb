"""Backslash escapes, as Android and Apple write them."""

import re

_LETTERS = {"n": "\n", "t": "\t", "r": "\r"}
_ESCAPE = re.compile(r"(?s)\\(?:[uU]([0-9A-Fa-f]{4})|(.))")


def unescaped(written: str) -> str:
    """A backslash before any other sign gives that sign."""
    text = _ESCAPE.sub(
        lambda found: chr(int(found[1], 16)) if found[1] else _LETTERS.get(found[2], found[2]), written
    )
    # An emoji is written as two surrogates.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def escaped(text: str, quotes: str) -> str:
    """`quotes` are those that need a backslash."""
    letters = {sign: f"\\{letter}" for letter, sign in _LETTERS.items()}
    return text.translate(str.maketrans(letters | {sign: f"\\{sign}" for sign in f"\\{quotes}"}))
