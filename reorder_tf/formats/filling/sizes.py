"""The limits that XLIFF sets to a translation's length."""

from collections.abc import Callable

from reorder_tf.formats.xml_files import Element

_SIZE = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"
_IN_CHARACTERS = ("maxwidth", f"{_SIZE}sizeRestriction", "{MQXliff}maxlengthchars")
_IN_BYTES = ("maxbytes", f"{_SIZE}storageRestriction")
# Of a width in pixels, the default, we know only that a character takes at least one.
_COUNTABLE = ("char", "glyph", "col", "pixel", "byte")


def excess(holder: Element, translation: str, beside: Callable[[], str]) -> str:
    """Says what limit it passes, or nothing. `beside` gives the text of the unit's other sentences."""
    stated = {
        name: value
        for one in (*reversed(list(holder.iterancestors())), holder)
        for name, value in one.items()
    }
    unit = stated.get("size-unit", "pixel")
    for name in (*_IN_CHARACTERS, *_IN_BYTES):
        most = stated.get(name, "").rpartition(",")[2].strip()
        if most.isdecimal() and int(most) and (name != "maxwidth" or unit in _COUNTABLE):
            in_bytes, text = name in _IN_BYTES or (name, unit) == ("maxwidth", "byte"), translation + beside()
            if (size := len(text.encode()) if in_bytes else len(text)) > int(most):
                return f"it has {size:,} {'bytes' if in_bytes else 'characters'}, and the limit is {most}"
    return ""
