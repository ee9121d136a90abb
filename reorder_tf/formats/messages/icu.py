"""ICU's MessageFormat: each branch of a plural or a select is translated as a whole sentence."""

import re
from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

from reorder_tf.formats.messages.plurals import Category, categories_of

Translate = Callable[[str], str]

_HEAD = re.compile(r"\{\s*([\w.$-]+)\s*,\s*(plural|selectordinal|select)\s*,\s*(?:offset:\s*(\d{1,9}))?")
_KEY = re.compile(r"\s*([^\s{}]+)\s*\{")
_END = re.compile(r"\s*\}")
_ARGUMENT = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*+\}")
_QUOTED = {
    counts: re.compile(rf"'[{{}}{'#' * counts}](?:[^']|'')*+'") for counts in (False, True)
}  # `#` needs quoting only in a plural.
_WORDS = re.compile(r"(?s).[^{}#']*")
_MOST_DEPTH = 10
_MOST_SENTENCES = 64  # Beyond that, a sentence is not repeated in each branch.


class _Kept(NamedTuple):
    """An argument, or a quoted sign."""

    written: str


class _Count(NamedTuple):
    """A `#`, with its plural's argument and offset."""

    name: str
    offset: int


class _Choice(NamedTuple):
    name: str
    kind: str
    offset: int
    branches: "dict[str, list[_Part]]"


_Part = str | _Kept | _Count | _Choice


def is_icu(text: str) -> bool:
    """Whether it holds a plural or a select."""
    return bool(_HEAD.search(text))


def translate_icu(text: str, translate: Translate, language: str) -> str | None:
    """With the language's own plural categories. None if the text is no valid message."""
    # To Angular, whose variables are VAR_PLURAL and VAR_SELECT, an apostrophe is plain text.
    for quoting in (False,) if "{VAR_" in text else (True, False):
        try:
            parts, end = _Parser(text, quoting).message(0)
        except SyntaxError:
            continue
        if end == len(text):
            return _Writer(translate, language).message(parts)
    return None


class _Parser(NamedTuple):
    text: str
    quoting: bool

    def message(self, at: int, count: _Count | None = None, depth: int = 0) -> tuple[list[_Part], int]:
        """Up to the brace that closes it, and that brace's place."""
        parts: list[_Part] = []
        while at < len(self.text) and self.text[at] != "}":
            part, at = self._part(at, count, depth)
            parts.append(part)
        return parts, at

    def _part(self, at: int, count: _Count | None, depth: int) -> tuple[_Part, int]:
        if head := _HEAD.match(self.text, at):
            return self._choice(head, count, depth + 1)
        if self.quoting and self.text.startswith("''", at):
            return "'", at + 2
        if self.quoting and (quoted := _QUOTED[bool(count)].match(self.text, at)):
            return _Kept(quoted[0]), quoted.end()
        if count and self.text[at] == "#":
            return count, at + 1
        found = self._expect(_ARGUMENT if self.text[at] == "{" else _WORDS, at)
        return _Kept(found[0]) if found.re is _ARGUMENT else found[0], found.end()

    def _choice(self, head: re.Match[str], count: _Count | None, depth: int) -> tuple[_Choice, int]:
        choice, at = _Choice(head[1], head[2], int(head[3] or 0), {}), head.end()
        if depth > _MOST_DEPTH:
            raise SyntaxError
        if choice.kind != "select":
            count = _Count(choice.name, choice.offset)
        while not choice.branches or not _END.match(self.text, at):
            key = self._expect(_KEY, at)
            choice.branches[key[1]], at = self.message(key.end(), count, depth)
            at = self._expect(_END, at).end()
        return choice, self._expect(_END, at).end()

    def _expect(self, pattern: re.Pattern[str], at: int) -> re.Match[str]:
        if not (found := pattern.match(self.text, at)):
            raise SyntaxError
        return found


class _Writer(NamedTuple):
    translate: Translate
    language: str

    def message(self, parts: Sequence[_Part]) -> str:
        """Moves the text around a choice into each of its branches, selects first, as ICU advises."""
        choices = {at: part for at, part in enumerate(parts) if isinstance(part, _Choice)}
        # Inside another choice, nothing could stand for a count less its offset.
        is_bound = any(isinstance(part, _Count) and part.offset for part in parts)
        if not choices or is_bound or _sentences(parts) > _MOST_SENTENCES:
            return self._sentence(parts)
        at = min(choices, key=lambda at: (choices[at].kind != "select", choices[at].offset))
        before, after = (_moved(side, choices[at]) for side in (parts[:at], parts[at + 1 :]))
        return self._choice(choices[at], before, after)

    def _choice(self, choice: _Choice, before: Sequence[_Part] = (), after: Sequence[_Part] = ()) -> str:
        head = [f"{choice.name}, {choice.kind},", *[f"offset:{choice.offset}"] * bool(choice.offset)]
        branches = [
            f"{key} {{{self.message([*before, *parts, *after])}}}"
            for key, parts in _branches(choice, self.language).items()
        ]
        return f"{{{' '.join([*head, *branches])}}}"

    def _sentence(self, parts: Sequence[_Part]) -> str:
        """All but its words reach the model as placeholders."""
        kept: dict[str, str] = {}
        pieces = []
        for part in parts:
            if not isinstance(part, str):
                written, token = self._written(part), _token(part)
                while kept.setdefault(token, written) != written:
                    token = f"{token[:-1]}_}}"
            pieces.append(part if isinstance(part, str) else token)
        pieces = re.split(r"(\{\w+\})", self.translate("".join(pieces)))
        # An apostrophe before a sign would quote it. A curly one is right for ICU and for Angular.
        pieces[::2] = [re.sub(r"'(?='|#|$)|^'", "’", words) for words in pieces[::2]]
        pieces[1::2] = [kept[token] for token in pieces[1::2]]
        return "".join(pieces)

    def _written(self, part: _Kept | _Count | _Choice) -> str:
        if isinstance(part, _Choice):
            return self._choice(part)
        return part.written if isinstance(part, _Kept) else "#"


def _token(part: _Kept | _Count | _Choice) -> str:
    name = re.search(r"\w+", part.written if isinstance(part, _Kept) else part.name, re.ASCII)
    return f"{{{name[0] if name else 'sign'}}}"


def _sentences(parts: Sequence[_Part]) -> int:
    return prod(sum(map(_sentences, part.branches.values())) for part in parts if isinstance(part, _Choice))


def _moved(parts: Sequence[_Part], into: _Choice) -> list[_Part]:
    """Inside the choice, a `#` would mean something else."""
    moved: list[_Part] = []
    for part in parts:
        if isinstance(part, _Count):
            moved.append(_Kept(f"{{{part.name}, number}}"))
        elif isinstance(part, str) and part.startswith("#") and into.kind != "select":
            moved += [_Kept("'#'"), part[1:]]
        else:
            moved.append(part)
    return moved


def _branches(choice: _Choice, language: str) -> dict[str, list[_Part]]:
    """The target's keys, each with the source's branch to translate for it."""
    given = choice.branches
    if choice.kind == "select" or "other" not in given:
        return given
    categories = categories_of(language, is_ordinal=choice.kind == "selectordinal")
    if not categories:
        return given
    exact = {key: parts for key, parts in given.items() if key.startswith("=")}
    named = {}
    for category in categories:
        if category.name in given or not _is_covered(category, choice):
            named[category.name] = given.get(category.name, given["other"])
        # `One file` will not do for a category that also holds 0 or 21.
        is_wider = category.name == "one" and category.counts != (1,) and choice.kind == "plural"
        if is_wider and "one" in given and _kept(given["one"]) < _kept(given["other"]):
            exact.setdefault(f"={1 + choice.offset}", given["one"])
            named["one"] = given["other"]
    return exact | named


def _is_covered(category: Category, choice: _Choice) -> bool:
    return all(f"={count + choice.offset}" in choice.branches for count in category.counts)


def _kept(parts: Sequence[_Part]) -> int:
    """How many counts, arguments and inline codes it holds."""
    return sum(part.count("<x ") if isinstance(part, str) else 1 for part in parts)
