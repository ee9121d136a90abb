"""Reads a document and its translation as sentences."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from reorder_tf.align.pairing.aligner import Sentence
from reorder_tf.align.pairing.breaks import Break
from reorder_tf.errors import InputError
from reorder_tf.formats.documents import registry
from reorder_tf.formats.documents.plain import paragraphs, run_on
from reorder_tf.formats.lines import ending_of, read_lines
from reorder_tf.formats.readers import CATALOGUES, READERS
from reorder_tf.text.rule_table import splitter_for

MAX_SENTENCES = 50_000
_UNREAD = ".pdf", ".doc", ".odt", ".rtf", ".epub", ".pages"
# In a file with a sentence a line, this share of the lines hold just one, and a line of a few stays whole.
_SINGLE_LINES, _FEW_SENTENCES = 0.75, 4
_LEAST_CLAUSE = 20
_CLAUSE = regex.compile(rf"""(?s).{{{_LEAST_CLAUSE},}}?[.!?؟:;؛]["'”’»)]* (?=.{{{_LEAST_CLAUSE}}})|.+""")


class Paragraph(NamedTuple):
    line: int  # In DOCX, its number.
    text: str
    sentences: list[str]


class Document(NamedTuple):
    path: Path
    texts: list[str]  # The sentences as they are written.
    lines: list[int]  # Where the paragraph of each begins.
    sentences: list[Sentence]  # Some are clauses.

    def text(self, places: range) -> str:
        return run_on(self.texts[place] for place in places)

    def sentences_in(self, places: range) -> int:
        """How many it holds, whole or in part."""
        return 1 + sum(self.sentences[place].end != Break.CLAUSE for place in places[:-1])


def read_documents(paths: tuple[Path, Path], languages: tuple[str, str], encoding: str) -> list[Document]:
    """Two plain files with a sentence a line keep their lines whole, as someone has already cut them."""
    sides = [_paragraphs(path, language, encoding) for path, language in zip(paths, languages, strict=True)]
    keeps_lines = all(map(_has_a_sentence_a_line, paths, sides))
    return [_document(*side, keeps_lines) for side in zip(paths, languages, sides, strict=True)]


def _paragraphs(path: Path, language: str, encoding: str) -> list[Paragraph]:
    ending = ending_of(path)
    if ending in _UNREAD:
        raise InputError(f"{path}: reorder-tf does not read {ending}. Save it as DOCX or as plain text.")
    if ending in CATALOGUES or ending in READERS:
        raise InputError(f"{path} is no document, and needs no pairing. Give it to `run`; see docs/data.md.")
    if ending in registry.READERS:
        found = [(own.line, own.words) for own in registry.read_document(path, encoding).passages]
    else:
        found = paragraphs(list(read_lines(path, encoding)))
    _check_size(path, len(found))
    return [Paragraph(line, text, splitter_for(language).sentences(text)) for line, text in found]


def _has_a_sentence_a_line(path: Path, found: list[Paragraph]) -> bool:
    singles = sum(len(paragraph.sentences) == 1 for paragraph in found)
    return ending_of(path) not in registry.READERS and singles >= _SINGLE_LINES * len(found)


def _document(path: Path, language: str, found: list[Paragraph], keeps_lines: bool) -> Document:
    document, normalized = Document(path, [], [], []), splitter_for(language).normalized
    for line, whole, sentences in found:
        is_kept = keeps_lines and 0 < len(sentences) <= _FEW_SENTENCES
        for text, end in [(whole, Break.PARAGRAPH)] if is_kept else _clauses(sentences):
            document.texts.append(run_on([text]))
            document.lines.append(line)
            document.sentences.append(Sentence(" ".join(normalized(text.split())) or " ", end))
    _check_size(path, len(document.texts))
    return document


def _clauses(sentences: list[str]) -> Iterator[tuple[str, Break]]:
    """One language's colon is another's full stop. A bead can undo a cut too many, but not one too few."""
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
