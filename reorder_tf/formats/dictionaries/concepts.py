"""What every dictionary holds: concepts, each with its words in some languages."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import regex

_SHORT_WORDS = 3
_REMARK = regex.compile(r"\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）")
_BETWEEN_SENSES = regex.compile(r"[;；؛|\n]|(?<!\S)\d[.)](?= )|(?<=\pL) ?/ ?(?=\pL)")
_COMMA = regex.compile(r"[，،、]|,(?!\d)")
_JOINER = regex.compile(r"_|(?<=\pL\pL)\.(?=\pL)")  # As in `throw_away` and `throw.away`.
_GRAMMAR = regex.compile(r"\*|\$|.*(?:\b[A-Z]{2,}\b|\b[123](?i:sg?|pl?|du?)\b)")


class Concept(NamedTuple):
    """One sense of an entry. Its words are listed by the file's own label for their language, best first."""

    line: int | str
    words: Mapping[str, Sequence[str]]
    avoided: frozenset[str] = frozenset()  # Variants and deprecated terms, which are read but not written.
    heads: tuple[str, ...] = ()  # The labels of its headwords.

    def pairs(self, source: str, target: str) -> list[tuple[str, str]]:
        """Each word of the language labelled `source` with each of `target`."""
        written = [word for word in self.words.get(target, ()) if word not in self.avoided]
        return [(one, other) for one in self.words.get(source, ()) for other in written]


def tidy(text: str) -> str:
    """With single spaces, and in NFC."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def senses_in(text: str) -> list[str]:
    """The items of `1. bank (of a river), shore; edge`. A definition is not cut at its commas."""
    senses: list[str] = []
    for part in _BETWEEN_SENSES.split(_REMARK.sub("", text)):
        items = _COMMA.split(part)
        senses += items if all(len(item.split()) <= _SHORT_WORDS for item in items) else [part]
    return list(filter(None, map(tidy, senses)))


def glosses_in(texts: Iterable[str]) -> list[str]:
    """Those of a linguist, as running text writes them. Labels of grammar, such as 3SG, are left out."""
    glosses = (tidy(_JOINER.sub(" ", gloss)) for text in texts for gloss in senses_in(text))
    return [gloss.rstrip("?") for gloss in glosses if not _GRAMMAR.match(gloss)]
