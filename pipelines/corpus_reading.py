"""Reads the files that a config names."""

from collections.abc import Iterator

from pipelines.data_config import Files
from reorder_tf.errors import InputError
from reorder_tf.text.corpus import Pair, read_one_file, read_two_files


def name_of(files: Files) -> str:
    return str(files.pairs) if files.pairs else f"{files.source} and {files.target}"


def read_pairs(files: Files, languages: tuple[str, str]) -> Iterator[Pair]:
    if files.source and files.target:
        pairs = read_two_files(files.source, files.target, files.encoding)
    elif files.pairs:
        pairs = read_one_file(files.pairs, files.encoding, files.columns or (), languages)
    else:
        raise InputError("Name the text with --source and --target, or --pairs.")
    if (first := next(pairs, None)) is None:
        raise InputError(f"The corpus is empty: there are no sentence pairs in {name_of(files)}.")
    yield first
    yield from pairs
