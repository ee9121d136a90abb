"""Finds documents and their translations, and reads them as sentences for `pair`."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import regex

from reorder_tf.align.pairing.aligner import Sentence
from reorder_tf.align.pairing.evidence import Break
from reorder_tf.errors import InputError
from reorder_tf.formats.documents import registry
from reorder_tf.formats.field.kinds import FieldFormat, field_format
from reorder_tf.formats.field.verses import has_a_verse_a_line, pair_usfm
from reorder_tf.formats.lines import ending_of, read_lines
from reorder_tf.formats.pairs import Pair
from reorder_tf.formats.plain_text import one_line, paragraphs
from reorder_tf.formats.readers import CATALOGUES, READERS, are_usfm, read_two_files, visible_files
from reorder_tf.runtime.progress import say
from reorder_tf.text.languages import (
    choose,
    differ,
    fit,
    is_widely_known,
    known_tag,
    language_of_file,
    tag_of,
)
from reorder_tf.text.rule_table import splitter_for

MAX_SENTENCES = 50_000
_USFM_ENDINGS = ".usfm", ".sfm"
_ENDINGS = ".txt", *registry.READERS
_UNREAD = ".pdf", ".doc", ".odt", ".rtf", ".epub", ".pages"
# What may name a language at the end of a name, the longer first.
_LANGUAGE_MARKS = r"[._ -]([^\W_]+[_-][^\W_]+)$", r"[._ -]([^\W_]+)$"
# In a file with a sentence a line, this share of the lines hold just one, and a line of a few stays whole.
_SINGLE_LINES, _FEW_SENTENCES = 0.75, 4
_LEAST_CLAUSE = 20  # Characters.
_CLAUSE = regex.compile(rf"""(?s).{{{_LEAST_CLAUSE},}}?[.!?؟:;؛]["'”’»)]* (?=.{{{_LEAST_CLAUSE}}})|.+""")
_RAISED = "[⁰¹²³⁴-⁹]"
_POWER = r"(?<=\d|(?<!\pL)(?:[kcdm]?m|ft|[rxy]))[²³]"
_BEFORE_A_WORD = r"""(?=["'“„«‘¿¡(\[]*\pL)"""
_RAISED_NUMBER = regex.compile(rf"(?<!{_RAISED})(?!{_POWER})\[?({_RAISED}{{1,3}}+)(?:[-–⁻,]?{_RAISED})*\]?")
_BRACKETED_NUMBER = regex.compile(r" ?\[\^?([0-9]{1,3})\]")
_PLAIN_NUMBER = regex.compile(rf"(?<=^|\pP )([0-9]{{1,3}})(?=.{{15}})(?:\s(?=\d)|\s?{_BEFORE_A_WORD})")
# How verses and footnotes are numbered, each with the fewest steps of one that show it.
_NUMBERINGS = {_RAISED_NUMBER: 0, _BRACKETED_NUMBER: 2, _PLAIN_NUMBER: 4}


class DocumentText(NamedTuple):
    """A document's sentences, of which some are only clauses."""

    path: Path
    language: str
    texts: list[str]  # As they are written.
    lines: list[int]  # Where the paragraph of each begins. In DOCX, that paragraph's number.
    sentences: list[Sentence]

    def text(self, places: range) -> str:
        """The sentences at these places, as one line."""
        return one_line(self.texts[place] for place in places)

    def sentences_in(self, places: range) -> int:
        """How many sentences these places hold, whole or in part."""
        return 1 + sum(self.sentences[place].end != Break.CLAUSE for place in places[:-1])


class _Paragraph(NamedTuple):
    line: int
    text: str
    sentences: list[str]


def check_names(paths: Sequence[Path], languages: Sequence[str]) -> None:
    """Refuses a source and a target whose names contradict the `languages` that the user gave."""
    for path, language, flag in zip(paths, languages, ("--source-lang", "--target-lang"), strict=True):
        named = "" if path.is_dir() else _language_of(path)
        is_sure = named and (
            is_widely_known(named) or any(fit(other, named) is not None for other in languages)
        )
        if is_sure and differ(language, named):
            raise InputError(
                f"The name of {path} says that it is in {named}, but {flag} is {language}. "
                "Give the source first and its translation second, or correct the flag or the name."
            )
    # Any word of a path may be a language's code by chance, so both paths must point the other way.
    words = [set(regex.split(r"[\W_]+", path.as_posix())) for path in paths]
    telling = [sorted(words[side] - words[1 - side]) for side in (0, 1)]
    has = [[place is not None for place in choose(languages, side)] for side in telling]
    if has == [[False, True], [True, False]]:
        raise InputError(
            f"By their names, {paths[0]} is in {languages[1]} and {paths[1]} in {languages[0]}, which "
            "contradicts --source-lang and --target-lang. Give the source first and its translation second."
        )


def matching_files(folders: Sequence[Path], languages: Sequence[str]) -> list[tuple[Path, Path]]:
    """Each document with its translation, whose name may differ in case, format and language.

    Lists on stderr the files that it leaves out.
    """
    sides = [dict(_shared_names(*side)) for side in zip(folders, languages, strict=True)]
    alike = sides[0].keys() & sides[1].keys()
    found = [(path, path) for path in alike]
    by_name: defaultdict[str, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate(sides):
        for path in sorted(names.keys() - alike):
            by_name[names[path]][side].append(path)
    for sources, targets in by_name.values():
        if len(sources) == len(targets) == 1:
            found.append((sources[0], targets[0]))
            continue
        why = (
            "several files have its name" if sources and targets else "the other folder has no such document"
        )
        for folder, paths in zip(folders, (sources, targets), strict=True):
            for path in paths:
                say(f"Left out {folder / path}: {why}.")
    if not found:
        raise InputError(
            f"No document in {folders[0]} has the name of one in {folders[1]}. If the names hold their "
            "languages, as story_en.txt does, give --source-lang and --target-lang."
        )
    return [(folders[0] / source, folders[1] / target) for source, target in sorted(found)]


def read_verses(paths: Sequence[Path], encoding: str) -> list[Pair]:
    """The pairs of two Bibles, whose verses need no aligning. Empty for other files or folders."""
    source, target = paths
    if source.is_dir():
        every = [visible_files(folder) for folder in paths]
        books = [[path for path in files if field_format(path) == FieldFormat.USFM] for files in every]
        if not all(books):
            return []
        if others := sum(map(len, every)) - sum(map(len, books)):  # Such as a Paratext project's settings.
            say(f"Left out {others:,} file(s) that are not USFM.")
        pairs = pair_usfm(books, paths, encoding)
    elif are_usfm(*paths) or any(
        ending_of(path) not in (*registry.READERS, *_UNREAD, *READERS, *CATALOGUES)
        and has_a_verse_a_line(path, encoding)
        for path in paths
    ):
        pairs = read_two_files(source, target, encoding)
    else:
        return []
    if not (found := list(pairs)):
        raise InputError(f"No verse is in both {source} and {target}.")
    return found


def read_documents(paths: Sequence[Path], languages: Sequence[str], encoding: str) -> list[DocumentText]:
    """A source and its translation. Where one of the `languages` is empty, the file's name gives it."""
    languages = [tag_of(named) or _language_of(path) for path, named in zip(paths, languages, strict=True)]
    sides = [_paragraphs(path, language, encoding) for path, language in zip(paths, languages, strict=True)]
    keeps_lines = all(map(_has_a_sentence_a_line, paths, sides))  # Someone has already cut them.
    return [_document(*side, keeps_lines) for side in zip(paths, languages, sides, strict=True)]


def _language_of(path: Path) -> str:
    """The language that a name such as story.fa.docx gives, or nothing."""
    return language_of_file(Path(_stem(path) + ".txt"))


def _stem(path: Path) -> str:
    """The file's name, without the ending of a document."""
    name = regex.sub(r"(?i)\.gz$", "", path.name)
    return Path(name).stem if ending_of(path) in (*_ENDINGS, *_USFM_ENDINGS) else name


def _shared_names(folder: Path, language: str) -> Iterator[tuple[Path, str]]:
    """Each document's path within the folder, and the name that its translation would share."""
    for path in (path.relative_to(folder) for path in visible_files(folder)):
        name = unicodedata.normalize("NFC", (path.parent / _stem(path)).as_posix()).lower()
        shared, ending = _without_language(name, language), ending_of(path)
        if ending in ("", *_ENDINGS) or (shared != name and ending not in _USFM_ENDINGS):
            yield path, shared
        else:
            say(f"Left out {folder / path}: {ending} is no kind of document, and no language that was named.")


def _without_language(name: str, language: str) -> str:
    """Unless the language is given, only a well-known code after a dot counts: `do_it` has none."""
    for mark in filter(None, (regex.search(pattern, name) for pattern in _LANGUAGE_MARKS)):
        if language and fit(language, mark[1]) is not None:
            return name[: mark.start()]
        if not language and mark[0][0] == "." and (tag := known_tag(mark[1])) and is_widely_known(tag):
            return name[: mark.start()]
    return name


def _paragraphs(path: Path, language: str, encoding: str) -> list[_Paragraph]:
    ending = ending_of(path)
    if ending in _UNREAD:
        raise InputError(f"{path}: reorder-tf does not read {ending}. Save it as DOCX or as plain text.")
    if ending in CATALOGUES or ending in READERS:
        raise InputError(f"{path} is no document, and needs no pairing. Give it to `run`; see docs/data.md.")
    if ending in registry.READERS:
        found = [(passage.line, passage.words) for passage in registry.read_document(path, encoding).passages]
    else:
        found = [(line, text.strip()) for line, text, _ in paragraphs(read_lines(path, encoding))]
    _check_size(path, len(found))
    texts = [text for _, text in found]
    for numbering, fewest in _NUMBERINGS.items():
        texts = _without_numbers(texts, numbering, fewest)
    sentences = splitter_for(language).sentences
    return [
        _Paragraph(line, text, sentences(text)) for (line, _), text in zip(found, texts, strict=True) if text
    ]


def _without_numbers(texts: list[str], numbering: regex.Pattern, fewest: int) -> list[str]:
    """Drops the numbers of verses or footnotes. Those count upwards, as marks of tone and amounts do not."""
    found = (mark[1] for text in texts for mark in numbering.finditer(text))
    numbers = [int(unicodedata.normalize("NFKC", number)) for number in found]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    if not numbers or steps.count(1) < max(len(steps) / 2, fewest):
        return texts
    # A plain number that is out of the count is part of its sentence.
    is_kept = (
        numbering is _PLAIN_NUMBER and 1 not in steps[max(n - 1, 0) : n + 1] for n in range(len(numbers))
    )

    def dropped(mark: regex.Match) -> str:
        return (
            mark[0] if next(is_kept) else " " * bool(regex.match(_BEFORE_A_WORD, mark.string, pos=mark.end()))
        )

    return [one_line([numbering.sub(dropped, text)]) for text in texts]


def _has_a_sentence_a_line(path: Path, found: list[_Paragraph]) -> bool:
    singles = sum(len(paragraph.sentences) == 1 for paragraph in found)
    return ending_of(path) not in registry.READERS and singles >= _SINGLE_LINES * len(found)


def _document(path: Path, language: str, found: list[_Paragraph], keeps_lines: bool) -> DocumentText:
    document, normalized = DocumentText(path, language, [], [], []), splitter_for(language).normalized
    for line, whole, sentences in found:
        is_kept = keeps_lines and 0 < len(sentences) <= _FEW_SENTENCES
        for text, end in [(whole, Break.PARAGRAPH)] if is_kept else _clauses(sentences):
            document.texts.append(one_line([text]))
            document.lines.append(line)
            document.sentences.append(Sentence(" ".join(normalized(text.split())) or " ", end))
    _check_size(path, document.sentences_in(range(len(document.texts))))
    return document


def _clauses(sentences: list[str]) -> Iterator[tuple[str, Break]]:
    """One language's colon is another's full stop. The aligner can undo a cut, but cannot add one."""
    for number, sentence in enumerate(sentences, 1):
        *clauses, last = _CLAUSE.findall(sentence)
        yield from ((clause, Break.CLAUSE) for clause in clauses)
        yield last, Break.PARAGRAPH if number == len(sentences) else Break.SENTENCE


def _check_size(path: Path, sentences: int) -> None:
    if sentences > MAX_SENTENCES:
        raise InputError(
            f"{path} has more than {MAX_SENTENCES:,} sentences. Cut it and its translation into chapters, "
            "and give their two folders."
        )
