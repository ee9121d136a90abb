"""The language in a path, as in `values-de/`, `de.lproj/`, `de/LC_MESSAGES/`, `de/` and `app_de.arb`."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import regex
from langcodes import tag_is_valid

from reorder_tf.text.languages import NOT_IN_PATHS, base_code, is_widely_known, known_tag

_CODE = r"(?P<code>[a-z]{2,3}(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?)"
_START = "(?<![^/])"
# A mark in one of these places is one even if it names no language, as `values/` and `Base.lproj/` do.
_ANDROID = (
    rf"(?<={_START}values)(?:-(?P<code>b\+[\w+]+|[a-z]{{2,3}}(?:-r[A-Z]{{2}})?))?(?=(?:-[^/]+)?/[^/]+\.xml$)"
)
_APPLE = rf"{_START}(?P<code>[^/]+)\.lproj/"
_GETTEXT = rf"{_START}(?P<code>[^/]+)/LC_MESSAGES/"
_FOLDER = rf"{_START}{_CODE}/"
_NAME = rf"(?:{_START}|[._-]){_CODE}(?=\.\w+$)"
_DOCUMENT_NAME = rf"\.{_CODE}(?=\.\w+$)"  # In `how-to.md`, `to` is no Tongan.


class Mark(NamedTuple):
    """The part of a path that tells one language's file from another's."""

    found: regex.Match

    @property
    def language(self) -> str:
        """Empty for Android's and Apple's default."""
        return regex.sub(r"^b\+|(?<=-)r(?=[A-Z]{2})|^Base$", "", self.found["code"] or "").replace("+", "-")

    def removed(self) -> str:
        """The path without it, which all the languages' files share."""
        return self.found.string[: self.found.start()] + self.found.string[self.found.end() :]

    def replaced(self, language: str) -> str:
        """The path of the file in another language, whose code is spelt as that platform wants it."""
        path, (start, end) = self.found.string, self.found.span("code")
        if self.found.re.pattern == _ANDROID:
            start, end = self.found.span()
            is_short = regex.fullmatch("[a-z]{2,3}(?:-[A-Z]{2})?", language)
            language = f"-{language.replace('-', '-r')}" if is_short else f"-b+{language.replace('-', '+')}"
        elif path.endswith((".po", ".pot", ".arb", "/messages.json")):
            language = language.replace("-", "_")
        return path[:start] + language + path[end:]


def mark_in(path: str, expected: Collection[str] = (), is_document: bool = False) -> Mark | None:
    """Three letters are more often a word, such as `app`, so they count only as an `expected` language."""
    for pattern in _ANDROID, _APPLE, _GETTEXT:
        if found := regex.search(pattern, path):
            return Mark(found)
    for pattern in _FOLDER, _DOCUMENT_NAME if is_document else _NAME:
        for found in regex.finditer(pattern, path, overlapped=True):
            base = regex.split("[-_]", found["code"])[0]
            # `ci` is no code, but one language's name for another.
            is_code = len(base) == 2 and base not in NOT_IN_PATHS and tag_is_valid(base)
            is_usual = is_code and is_widely_known(base)
            if is_usual or base in map(base_code, expected):
                return Mark(found)
    return None


def language_of_resource(path: Path) -> str:
    """The tag of the language that its name or its folder's gives, or nothing."""
    mark = mark_in(f"{path.absolute().parent.name}/{path.name.removesuffix('.gz')}")
    tag = known_tag(mark.language) if mark else None
    return tag if tag and is_widely_known(tag) else ""
