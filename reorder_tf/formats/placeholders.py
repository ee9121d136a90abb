"""The placeholders and tags in a text, which its translation must keep."""

from collections import Counter

import regex

from reorder_tf.text.spans import PROSE, syntax_pattern

_SYNTAX = regex.compile(f"(?:{PROSE})(*SKIP)(*FAIL)|{syntax_pattern()}")
_PLACE = regex.compile(r"^%\d+\$")


def same_placeholders(source: str, translation: str) -> bool:
    """Whether both have the same tags and placeholders, in any order. `%2$s` may stand for `%s`."""
    return _placeholders(source) == _placeholders(translation)


def is_placeholder(text: str) -> bool:
    """Whether it is one, or a tag, and nothing more."""
    return bool(_SYNTAX.fullmatch(text))


def without_placeholders(text: str) -> str:
    """And without tags."""
    return _SYNTAX.sub("", text)


def _placeholders(text: str) -> Counter[str]:
    return Counter(_PLACE.sub("%", found[0]) for found in _SYNTAX.finditer(text))
