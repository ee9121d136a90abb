"""Reads the files of --memory, --glossary and --dictionary."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from pipelines.config.data import CorpusFiles
from pipelines.corpus.files import read_pairs
from reorder_tf.errors import InputError
from reorder_tf.formats.dictionary import read_dictionary, read_glossary_terms
from reorder_tf.formats.field.kinds import FieldFormat, field_format
from reorder_tf.formats.pairs import Pair, Request, listed, why_unusable
from reorder_tf.formats.readers import files_in
from reorder_tf.graph.additions import TextPair, Unit
from reorder_tf.limits import MAX_TERM_WORDS
from reorder_tf.runtime.progress import warn
from reorder_tf.text import tokenize
from reorder_tf.text.scripts import is_unspaced

_SPELLING_PAIRS = 5000


def read_corrections(path: Path, languages: tuple[str, str], encoding: str) -> list[Unit]:
    """The approved pairs of a file or a folder, with their contexts."""
    pairs = read_pairs(CorpusFiles(pairs=path, encoding=encoding), languages)
    return [Unit(pair.source, pair.target, pair.context) for pair in _whole(pairs, path)]


def read_glossary(path: Path, languages: tuple[str, str], encoding: str) -> list[TextPair]:
    """The terms of a file or a folder."""
    request = Request(encoding, (), languages)
    files = [*files_in(path), *sorted(path.rglob("[!.]*.tbx"))] if path.is_dir() else [path]
    terms = _whole((term for file in files for term in read_glossary_terms(file, request)), path)
    for term in terms:
        if not is_unspaced(term.source) and len(tokenize(term.source)) > MAX_TERM_WORDS:
            raise InputError(
                f"{path}, line {term.line}: a term has at most {MAX_TERM_WORDS} words. "
                "Give whole sentences with --memory."
            )
    return [(term.source, term.target) for term in terms]


def read_forgotten(path: Path, languages: tuple[str, str], encoding: str) -> list[Unit]:
    """What either of those reads."""
    if field_format(path) == FieldFormat.TBX:
        return [Unit(*term) for term in read_glossary(path, languages, encoding)]
    return read_corrections(path, languages, encoding)


def read_dictionaries(
    paths: Sequence[Path], languages: tuple[str, str], encoding: str, pairs: Iterable[TextPair]
) -> list[TextPair]:
    """The entries of all. The corpus's `pairs` show how each language is spelt."""
    sample = list(islice(pairs, _SPELLING_PAIRS))
    request, texts = Request(encoding, (), languages), [[pair[side] for pair in sample] for side in (0, 1)]
    return list(dict.fromkeys(entry for path in paths for entry in read_dictionary(path, request, texts)))


def _whole(pairs: Iterable[Pair], path: Path) -> list[Pair]:
    whole, skipped = [], []
    for pair in pairs:
        if pair.source.strip() and pair.target.strip():
            whole.append(pair)
        elif pair.source.strip() or pair.target.strip():
            skipped.append(f"line {pair.line} ({why_unusable(pair.source) or 'one side is blank'})")
    if not whole:
        raise InputError(f"{path} holds no pair with text on both sides.")
    if skipped:
        warn(f"{path}: skipped {listed(skipped, 3)}.")
    return whole
