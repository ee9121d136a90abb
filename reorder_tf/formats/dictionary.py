"""Reads a dictionary or a termbase, in any of its forms, as words with their translations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod
from pathlib import Path
from statistics import fmean

import regex

from reorder_tf.errors import InputError
from reorder_tf.formats.field.concepts import Concept, senses_in, tidy
from reorder_tf.formats.field.kinds import FieldFormat, field_format
from reorder_tf.formats.field.labels import Label, Labels, Sides
from reorder_tf.formats.field.lift import lift_concepts
from reorder_tf.formats.field.toolbox import toolbox_concepts
from reorder_tf.formats.pairs import OtherLanguages, Pair, Request, say_skipped, why_unusable
from reorder_tf.formats.readers import read_one_file, read_terms
from reorder_tf.formats.xml_files import XML, Element, children, name_of, read_elements
from reorder_tf.lexicon.spelling import Spelling
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.languages import base_code
from reorder_tf.text.scripts import length_in_words

MAX_WORDS, MAX_CHARACTERS = 6, 100  # Of either side. What is longer is a definition.
MAX_SENSES = 100  # In one concept and language.
MAX_ENTRIES = 500_000
_COLUMNS = Label("the source column", is_vernacular=True), Label("the target column", is_vernacular=True)
_SAMPLE_WORDS = 2000
_STRAY = 0.005  # A field that has fewer words than this share of the fullest one's is a slip of the pen.
_LEAST_FAMILIAR = 0.15  # Below it, words are in another script than the corpus.
_STATUSES = ("administrativeStatus", "normativeAuthorization")
_AVOIDED = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")
_INFINITIVE = regex.compile(r"^to (?!(?:the|an?) )")
_AFFIX = regex.compile(r"[-=*~].*|.*\S[-=](?: .*)?")
_MARKUP = regex.compile(r"<\S*>|[{}\p{Cc}]|%\S")
_LETTER = regex.compile(r"\pL")


def read_dictionary(path: Path, request: Request, texts: Sequence[Iterable[str]]) -> list[tuple[str, str]]:
    """A pair for each sense of each source word, in the file's order. Says on stderr what it takes.

    `texts` are some source text and some target text. They tell the languages apart where the file does not.
    """
    concepts = list(_concepts(path, request))
    sides = _sides(path, concepts, request, texts)
    if sum(prod(len(concept.words.get(side, ())) for side in sides) for concept in concepts) > MAX_ENTRIES:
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
    if field_format(path) != FieldFormat.TBX:
        return read_terms(path, request)
    concepts = list(_termbase(path))
    sides = _sides(path, concepts, request, ((), ()))
    return [
        Pair(concept.line, *pair)
        for concept in concepts
        for pair in dict(reversed(concept.pairs(*sides))).items()
    ]


def _concepts(path: Path, request: Request) -> Iterator[Concept]:
    match field_format(path):
        case FieldFormat.TOOLBOX:
            return toolbox_concepts(path, request.encoding)
        case FieldFormat.LIFT:
            return lift_concepts(path)
        case FieldFormat.TBX:
            return _termbase(path)
    return _rows(path, request)


def _rows(path: Path, request: Request) -> Iterator[Concept]:
    for row in read_one_file(path, *request._replace(terms=True, senses=True)):
        cells = why_unusable(row.source) or row.source, row.target
        yield Concept(row.line, dict(zip(_COLUMNS, map(senses_in, cells), strict=True)))


def _termbase(path: Path) -> Iterator[Concept]:
    """TBX, of 2008 or of 2019 (ISO 30042). A language's preferred term comes first."""
    for entry in read_elements(path, "tbx martif", "TBX"):
        if name_of(entry) not in ("termEntry", "conceptEntry"):
            continue
        words, avoided = defaultdict[Label, list[str]](list), set[str]()
        for section in children(entry, "langSet", "langSec"):
            language = section.get(f"{XML}lang") or section.get("lang", "")
            terms = {tidy(term.xpath("string()")): _status(term) for term in section.iter("{*}term")}
            ranked = sorted(filter(None, terms), key=lambda term: not terms[term].startswith("preferred"))
            words[Label(language, language, is_vernacular=True)] += ranked
            avoided |= {term for term, status in terms.items() if status.startswith(_AVOIDED)}
        yield Concept(entry.sourceline, words, frozenset(avoided))
        entry.clear()


def _status(term: Element) -> str:
    """A note's type is an attribute in one style, and its element's name in the other."""
    notes = (note for note in term.getparent().iter("{*}*") if note.get("type", name_of(note)) in _STATUSES)
    return "".join(next((note.text or "" for note in notes), "").lower().split())


def _sides(
    path: Path, concepts: Sequence[Concept], request: Request, texts: Sequence[Iterable[str]]
) -> Sides:
    """Says on stderr which labels it takes."""
    words = defaultdict[Label, list[str]](list)
    for concept in concepts:
        for label, senses in concept.words.items():
            if len(senses) > MAX_SENSES:
                raise InputError(f"{path}, line {concept.line}: more than {MAX_SENSES} senses. Split it up.")
            if lettered := [word[:MAX_CHARACTERS] for word in senses if _LETTER.search(word)]:
                words[label] += lettered
    if len(words) < 2:
        raise InputError(f"{path} holds no word with a translation.")
    least = _STRAY * max(map(len, words.values()))
    labels = Labels({label: found for label, found in words.items() if label.language or len(found) >= least})
    options = labels.dictionary_sides(request.languages)
    corpus = [set(map(tidy, side)) for side in texts]
    if not options or (options[1:] and not all(corpus)):
        raise OtherLanguages(path, labels.described(), request.languages)
    sides = _spelt_most_alike(path, options, words, corpus) if all(corpus) else options[0]
    if sides == _COLUMNS[::-1]:
        say(f"{path}: by their spelling, the columns are the other way round, and are taken so.")
    elif sides != _COLUMNS:
        say(f"{path}: took {sides[0].name} as the source, {sides[1].name} as the target.")
    return sides


def _spelt_most_alike(
    path: Path, options: Sequence[Sides], words: Mapping[Label, list[str]], corpus: Sequence[set[str]]
) -> Sides:
    """The first of the `options`, unless another is more like the corpus than chance would explain."""
    samples = {label: set(spread_sample(found, len(found), _SAMPLE_WORDS)) for label, found in words.items()}
    spellings = [Spelling.of(side, shortest=1) for side in corpus]
    familiar = [{label: spelling.familiar(samples[label]) for label in words} for spelling in spellings]

    def merit(sides: Sides) -> float:
        grams = [familiar[side][label] for side, label in enumerate(sides)]
        chance = 0 if sides == options[0] else sum(map(len, grams)) ** -0.5
        return sum(map(fmean, grams)) - chance

    best = max(options, key=merit)
    for side, label, grams in zip(("source", "target"), best, familiar, strict=True):
        if fmean(grams[label]) < _LEAST_FAMILIAR:
            problem = f"{path}: its {side} words, such as {words[label][0]!r}, are not spelt like your text."
            if not (label.is_vernacular or label.language):
                raise InputError(f"{problem} It seems to lack one of your languages.")
            warn(problem)
    return best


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
