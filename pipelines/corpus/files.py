"""Reads the files that a config names."""

from collections.abc import Iterator
from pathlib import Path

from pipelines.config.data import CorpusFiles
from reorder_tf.errors import InputError
from reorder_tf.formats.lines import ending_of
from reorder_tf.formats.pairs import Pair, Request, listed
from reorder_tf.formats.readers import CATALOGUES, FOLDER_ENDINGS, read_files, read_one_file, read_two_files
from reorder_tf.formats.resources.files import are_resources
from reorder_tf.runtime.scratch import addressed


def name_of(files: CorpusFiles) -> str:
    """The files' names, for a message."""
    paths = files.pairs if isinstance(files.pairs, tuple) else [files.pairs, files.source, files.target]
    return listed([str(path) for path in paths if path], 3)


def place_of(files: CorpusFiles, line: int | str) -> str:
    """A pair's file and line. Of two files, it names the translation."""
    return str(line) if isinstance(files.pairs, tuple) else addressed(f"{files.pairs or files.target}:{line}")


def is_approved(files: CorpusFiles, line: int | str) -> bool:
    """Whether that pair is an entry of a catalogue or of resource files, which give only approved ones."""
    if files.source and files.target:
        return are_resources(files.source, files.target)
    return ending_of(Path(place_of(files, line).rpartition(":")[0])) in CATALOGUES


def read_pairs(files: CorpusFiles, languages: tuple[str, str]) -> Iterator[Pair]:
    """Says on stderr what it takes. A line that gives no pair comes with a blank side."""
    request = Request(files.encoding, files.columns or (), languages)
    if files.source and files.target:
        pairs = read_two_files(files.source, files.target, files.encoding, languages[1])
    elif isinstance(files.pairs, tuple):
        pairs = read_files(files.pairs, request)
    elif files.pairs and files.pairs.is_dir():
        raise InputError(f"{files.pairs} holds no file that ends in {', '.join(sorted(FOLDER_ENDINGS))}.")
    elif files.pairs:
        pairs = read_one_file(files.pairs, *request)
    else:
        raise InputError("Name the text with --source and --target, or --pairs.")
    if (first := next(pairs, None)) is None:
        raise InputError(f"The corpus is empty: there are no sentence pairs in {name_of(files)}.")
    yield first
    yield from pairs
