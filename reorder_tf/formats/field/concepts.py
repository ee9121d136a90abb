"""What every dictionary holds: concepts, each with its words in some languages."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import regex

from reorder_tf.formats.field.labels import Label

_SHORT_WORDS = 3
_REMARK = regex.compile(r"\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）|‹[^‹›]*›|〈[^〈〉]*〉")
# What stands for an object, as in `carry sth`, in English, French and German.
_STAND_IN = regex.compile(
    r"(?<![^\s,;/])(?:s\.(?:o|b|th?)\b\.?|(?:sm?th|sm?b|etc|qq[nc]h?|qch|etw|jd[mn])\b\.?)(?:['’]s)?(?![^\s,;/])"
)
# Such a gloss describes the thing, and gives no word for it.
_DESCRIPTION = regex.compile(
    r"(?i)(?:an?\W)?(?:kind|type|species)\Wof\W|.*(?<!\pL)(?:sp(?:\.|$)|k\. ?o\.)"
    r"|.*(?<!\pL)(?:personal|proper|place|clan|group|male|female|(?:wo)?man['’]s)[ ._]name$"
)
_HOMONYM = regex.compile(r"(?<=\p{Ll}{3})[1-9₁-₉]$")
_BETWEEN_SENSES = regex.compile(r"[;；؛|\n]|(?<!\S)\d[.)](?= )|(?<=\pL) ?/ ?(?=\pL)")
_COMMA = regex.compile(r"[，،、]|,(?!\d)")
_JOINER = regex.compile(r"_|(?<=\pL\pL|\pL\pL\.\pL)\.(?=\pL)")  # As in `throw_away` and `throw.away`.
_GRAMMAR = regex.compile(r"\*|\$|.*(?:\b\d?[A-Z]{2,}\d?\b|\b[123](?i:sg?|pl?|du?)\b)")
_TAKEN_APART = regex.compile(r"[A-Z]{2}-\p{Ll}{2}|\p{Ll}{2}-[A-Z]{2}")

Words = Mapping[Label, Sequence[str]]


class Concept(NamedTuple):
    """One sense of an entry, with its words in each language, best first."""

    line: int | str
    words: Words
    avoided: frozenset[str] = frozenset()  # Variants and deprecated terms, which are read but not written.

    def pairs(self, source: Label, target: Label) -> list[tuple[str, str]]:
        """Each word of the language labelled `source` with each of `target`."""
        written = [word for word in self.words.get(target, ()) if word not in self.avoided]
        return [(one, other) for one in self.words.get(source, ()) for other in written]


def with_variants(line: int, headwords: Words, variants: Iterable[Words], meanings: Words) -> Concept:
    """Only the first of each language's `headwords` is ever written."""
    forms = {
        label: [*words, *(word for variant in variants for word in variant.get(label, ()))]
        for label, words in headwords.items()
    }
    avoided = frozenset(word for words in forms.values() for word in words[1:] if word != words[0])
    return Concept(line, {**forms, **meanings}, avoided)


def tidy(text: str) -> str:
    """With single spaces, and in NFC."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def senses_in(text: str) -> list[str]:
    """The items of `1. bank (of a river), shore; edge`. A definition is not cut at its commas."""
    senses: list[str] = []
    for part in _BETWEEN_SENSES.split(_STAND_IN.sub("", _REMARK.sub("", text))):
        items = _COMMA.split(part)
        senses += items if all(len(item.split()) <= _SHORT_WORDS for item in items) else [part]
    return [sense for sense in map(tidy, senses) if sense and not _DESCRIPTION.match(sense)]


def meanings_of(glosses: Words, definitions: Words) -> dict[Label, list[str]]:
    """A sense's words in each language: its glosses, or for want of those its definition."""
    meanings = {label: senses_in(";".join(texts)) for label, texts in definitions.items()}
    for label, texts in glosses.items():
        # `CAUS-good` takes a word apart, and the definition says what it means. `PST` stands for no word.
        if (found := _glosses_in(texts)) or not any(map(_TAKEN_APART.search, texts)):
            meanings[label] = found
    return meanings


def _glosses_in(texts: Iterable[str]) -> list[str]:
    """A linguist's glosses, as running text writes them. Labels of grammar, such as 3SG, are left out."""
    glosses = (tidy(_JOINER.sub(" ", gloss)) for text in texts for gloss in senses_in(text))
    return [_HOMONYM.sub("", gloss.rstrip("?")) for gloss in glosses if not _GRAMMAR.match(gloss)]
