"""Reads a dictionary, in any of its forms, as words with their translations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import prod
from pathlib import Path

import regex

from reorder_tf.errors import InputError
from reorder_tf.formats.dictionaries.concepts import Concept, senses_in
from reorder_tf.formats.dictionaries.lift import read_lift
from reorder_tf.formats.dictionaries.sides import sides_of
from reorder_tf.formats.dictionaries.tbx import read_tbx
from reorder_tf.formats.dictionaries.toolbox import read_toolbox
from reorder_tf.formats.dictionary_kinds import LIFT, TBX, TOOLBOX, dictionary_kind
from reorder_tf.formats.pairs import Pair, Request, say_skipped, why_unusable
from reorder_tf.formats.readers import read_one_file, read_terms
from reorder_tf.runtime.progress import say
from reorder_tf.text.languages import base_code
from reorder_tf.text.lengths import length_in_words

MAX_WORDS, MAX_CHARACTERS = 6, 100  # Of either side. What is longer is a definition.
MAX_SENSES = 100  # In one concept and language.
MAX_ENTRIES = 500_000
_COLUMNS = "the source column", "the target column"
_INFINITIVE = regex.compile(r"^to (?!(?:the|an?) )")
_AFFIX = regex.compile(r"[-=*~].*|.*[-=]")
_MARKUP = regex.compile(r"<\S*>|[{}\p{Cc}]|%\S")
_LETTER = regex.compile(r"\pL")


def read_dictionary(path: Path, request: Request, texts: Sequence[Iterable[str]]) -> list[tuple[str, str]]:
    """A pair for each sense of each source word, in the file's order. Says on stderr what it takes.

    `texts` are some source text and some target text. They tell the languages apart where the file does not.
    """
    concepts = list(_concepts(path, request))
    sides = _sides(path, concepts, request, texts)
    if sum(prod(len(own.words.get(side, ())) for side in sides) for own in concepts) > MAX_ENTRIES:
        raise InputError(f"{path} has more than {MAX_ENTRIES:,} senses. Keep those of your field.")
    entries: dict[tuple[str, str], None] = {}
    skipped = Counter[str]()
    for concept in concepts:
        pairs = [_plain(pair, request.languages) for pair in concept.pairs(*sides)]
        problems = list(map(_problem, pairs))
        entries |= {pair: None for pair, problem in zip(pairs, problems, strict=True) if not problem}
        if all(problems) and any(concept.words.get(side) for side in sides):
            skipped[next(filter(None, problems), "without a translation")] += 1
    say_skipped(path, skipped)
    if not entries:
        raise InputError(f"{path} holds no word with a translation of up to {MAX_WORDS} words.")
    say(f"{path}: {len({source for source, _ in entries}):,} word(s), with {len(entries):,} sense(s).")
    return list(entries)


def read_glossary_terms(path: Path, request: Request) -> Iterable[Pair]:
    """A glossary in any form. In a termbase, each source term gets its concept's best target term."""
    if dictionary_kind(path) != TBX:
        return read_terms(path, request)
    concepts = list(read_tbx(path))
    sides = _sides(path, concepts, request, ((), ()))
    return [Pair(own.line, *pair) for own in concepts for pair in dict(reversed(own.pairs(*sides))).items()]


def _concepts(path: Path, request: Request) -> Iterator[Concept]:
    kind = dictionary_kind(path)
    if kind == TOOLBOX:
        return read_toolbox(path, request.encoding, "en" in map(base_code, request.languages))
    return read_lift(path) if kind == LIFT else read_tbx(path) if kind == TBX else _rows(path, request)


def _rows(path: Path, request: Request) -> Iterator[Concept]:
    for row in read_one_file(path, *request._replace(terms=True, senses=True)):
        cells = why_unusable(row.source) or row.source, row.target
        yield Concept(row.line, dict(zip(_COLUMNS, map(senses_in, cells), strict=True)))


def _sides(
    path: Path, concepts: Sequence[Concept], request: Request, texts: Sequence[Iterable[str]]
) -> tuple[str, str]:
    words = defaultdict[str, list[str]](list)
    for concept in concepts:
        for label, own in concept.words.items():
            if len(own) > MAX_SENSES:
                raise InputError(f"{path}, line {concept.line}: more than {MAX_SENSES} senses. Split it up.")
            if lettered := [word[:MAX_CHARACTERS] for word in own if _LETTER.search(word)]:
                words[label] += lettered
    if len(words) < 2:
        raise InputError(f"{path} holds no word with a translation.")
    heads = {label for concept in concepts for label in concept.heads}
    source, target = sides = sides_of(path, words, heads, request.languages, texts)
    if sides == _COLUMNS[::-1]:
        say(f"{path}: by their spelling, the columns are the other way round, and are taken so.")
    elif sides != _COLUMNS:
        say(f"{path}: took {source} as the source, {target} as the target.")
    return sides


def _plain(pair: tuple[str, str], languages: Sequence[str]) -> tuple[str, str]:
    source, target = (
        _INFINITIVE.sub("", word) if base_code(language) == "en" else word
        for word, language in zip(pair, languages, strict=True)
    )
    return source, target


def _problem(pair: tuple[str, str]) -> str | None:
    if not all(map(_LETTER.search, pair)):
        return "without a translation"
    if any(len(side) > MAX_CHARACTERS or length_in_words(side.split()) > MAX_WORDS for side in pair):
        return f"of more than {MAX_WORDS} words"
    if any(map(_MARKUP.search, pair)):
        return "with tags or placeholders"
    return "affixes and roots" if any(map(_AFFIX.fullmatch, pair)) else None
