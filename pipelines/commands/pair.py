"""Pair the sentences of a document and its translation, or of two folders of them.

Prints a TSV that --pairs takes. What is left unpaired is listed on stderr.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path

import numpy as np

from pipelines.commands.common import Input, add_encoding, print_lines
from pipelines.corpus.documents import (
    DocumentText,
    check_names,
    matching_files,
    read_documents,
    read_verses,
)
from reorder_tf.align.pairing.aligner import align_sentences
from reorder_tf.align.pairing.evidence import Meanings
from reorder_tf.errors import InputError
from reorder_tf.formats.dictionary import read_dictionary
from reorder_tf.formats.lines import among_many_files
from reorder_tf.formats.pairs import Request
from reorder_tf.pretrained.encoder import find_encoder
from reorder_tf.runtime.progress import progress, say, warn
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.text.pretrained_use import Origin
from reorder_tf.text.rule_table import splitter_for

Documents = list[list[DocumentText]]  # Each source with its target.
Aligned = list[list[tuple[range, range]]]
_SHOWN_CHARACTERS, _ENCODED = 60, 256


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Input,
        metavar="SOURCE",
        help="Plain text, HTML, Markdown, DOCX, subtitles, USFM, or a folder.",
    )
    parser.add_argument("target", type=Input, metavar="TARGET", help="Its translation.")
    for side in ("source", "target"):
        parser.add_argument(
            f"--{side}-lang", metavar="CODE", help="A code or a name (default: the file name's ending)."
        )
    parser.add_argument(
        "--encoder",
        metavar="NAME",
        help="A pretrained encoder for better pairs, as for `align`: labse or minilm.",
    )
    parser.add_argument(
        "--dictionary",
        type=Input,
        action="append",
        default=[],
        metavar="FILE",
        help="Words and their translations, as for `run`: a table, LIFT, Toolbox or TBX.",
    )
    add_encoding(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    paths, named = (given.source, given.target), (given.source_lang or "", given.target_lang or "")
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
    if given.source.samefile(given.target) or given.source.is_dir() != given.target.is_dir():
        raise InputError("Give two files, or two folders: one for each language.")
    check_names(paths, named)
    with among_many_files() if given.source.is_dir() else nullcontext():
        verses = read_verses(paths, given.encoding)
        documents = [] if verses else _read(paths, named, given.encoding)
    if verses:
        print_lines(f"{pair.source}\t{pair.target}" for pair in verses)
        return
    origin = None if given.encoder is None else find_encoder(given.encoder)
    sentences = [(source.sentences, target.sentences) for source, target in documents]
    entries = [entry for path in given.dictionary for entry in _entries(path, given.encoding, documents)]
    aligned = align_sentences(sentences, entries=entries)
    if origin and any(aligned) and (meanings := _meanings(origin, documents, _pairs(documents, aligned))):
        aligned = align_sentences(sentences, [meanings], entries)
    print_lines(map("\t".join, _pairs(documents, aligned)))
    _report(documents, aligned)


def _read(paths: Sequence[Path], languages: Sequence[str], encoding: str) -> Documents:
    documents = []
    for files in progress(
        matching_files(paths, languages) if paths[0].is_dir() else [paths], "Reading", "files"
    ):
        sides = read_documents(files, languages, encoding)
        if empty := [side.path for side in sides if not side.texts]:
            say(f"Left out {files[0]} and {files[1]}: there is no text in {empty[0]}.")
        else:
            documents.append(sides)
    if not documents:
        raise InputError("There is no text to pair.")
    return documents


def _entries(path: Path, encoding: str, documents: Documents) -> list[list[str]]:
    """A dictionary's entries, normalised as the sentences are."""
    languages = [side.language for side in documents[0]]
    entries = read_dictionary(path, Request(encoding, (), languages), _texts(documents))
    splitters = list(map(splitter_for, languages))
    return [
        [" ".join(splitter.normalized(side.split())) for side, splitter in zip(entry, splitters, strict=True)]
        for entry in entries
    ]


def _texts(documents: Documents) -> list[list[str]]:
    """All the sentences of each side."""
    return [[text for document in side for text in document.texts] for side in zip(*documents, strict=True)]


def _pairs(documents: Documents, aligned: Aligned) -> list[tuple[str, str]]:
    return [
        (source.text(source_places), target.text(target_places))
        for (source, target), beads in zip(documents, aligned, strict=True)
        for source_places, target_places in beads
    ]


def _meanings(origin: Origin, documents: Documents, pairs: list[tuple[str, str]]) -> Meanings | None:
    """None if the encoder does not know both languages, as the `pairs` found without it show."""
    start_tensorflow()
    from reorder_tf.graph.encoder.corpus import survey
    from reorder_tf.graph.encoder.frozen import encoder_for

    words = splitter_for().words
    use, problem = survey(origin, [(words(source), words(target)) for source, target in pairs])
    if problem:
        warn(f"{problem} The sentences are paired without it.")
        return None
    texts, vectors = _texts(documents), []
    for side in texts:
        starts = progress(range(0, len(side), _ENCODED), "Encoding", "batches")
        vectors.append(
            np.concatenate([encoder_for(use).sentence_vectors(side[n : n + _ENCODED]) for n in starts])
        )
    return Meanings(vectors, texts)


def _report(documents: Documents, aligned: Aligned) -> None:
    unpaired, totals = np.zeros((2, 2), int)
    for sides, beads in zip(documents, aligned, strict=True):
        left = np.array([_say_unpaired(side, [bead[n] for bead in beads]) for n, side in enumerate(sides)])
        sizes = [side.sentences_in(range(len(side.texts))) for side in sides]
        if all(2 * left > sizes):
            warn(f"{sides[1].path} may not be a translation of {sides[0].path}: most of both is unpaired.")
        unpaired, totals = unpaired + left, totals + sizes
    if not any(aligned):
        raise InputError("No sentences could be paired. Check that the texts translate each other, in order.")
    say(
        f"{sum(map(len, aligned)):,} pairs. Unpaired: {unpaired[0]:,} of {totals[0]:,} source sentences, "
        f"and {unpaired[1]:,} of {totals[1]:,} target sentences."
    )


def _say_unpaired(document: DocumentText, paired: Sequence[range]) -> int:
    """Lists each run of unpaired sentences, and counts them all."""
    end = len(document.texts)
    gaps = [range(one.stop, two.start) for one, two in pairwise([range(0), *paired, range(end, end)])]
    total = 0
    for gap in filter(None, gaps):
        first, last, text = document.lines[gap[0]], document.lines[gap[-1]], document.text(gap)
        where = f"{document.path}:{first}" + f"-{last}" * (last > first)
        shown = text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
        count = document.sentences_in(gap)
        say(f"Unpaired {where}: {shown}" + f" ({count:,} sentences)" * (count > 1))
        total += count
    return total
