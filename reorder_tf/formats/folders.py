"""Reads many files as one corpus, and leaves out those of other languages."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reorder_tf.formats.catalogues.entries import Entry, approved_pairs, direction, nearest_directions
from reorder_tf.formats.lines import ending_of
from reorder_tf.formats.pairs import OtherLanguages, Pair, Request, listed
from reorder_tf.formats.readers import CATALOGUES, READERS, read_one_file
from reorder_tf.runtime.progress import progress, say
from reorder_tf.runtime.scratch import addressed

# A folder's .txt and .json files are seldom pairs, and templates have no translations.
FOLDER_ENDINGS = {*CATALOGUES, *READERS} - {".json", ".pot"}


def files_in(folder: Path) -> list[Path]:
    """The files of pairs at any depth, in a fixed order. An MO file gives way to its PO file."""
    return sorted(
        path
        for path in folder.rglob("*")
        if ending_of(path) in FOLDER_ENDINGS
        and path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        and not (path.suffix in (".mo", ".gmo") and path.with_suffix(".po").exists())
    )


def read_files(paths: Sequence[Path], request: Request) -> Iterator[Pair]:
    """Each pair's `line` also names its file."""
    catalogues = [path for path in paths if ending_of(path) in CATALOGUES]
    # Read twice, so that the catalogues of a hundred other languages are never in memory together.
    declared = {
        path: {entry.languages for entry in _entries(path, request)}
        for path in progress(catalogues, "Checking languages", "files")
    }
    nearest = nearest_directions(set().union(*declared.values()), request)
    others: dict[Path, list[str]] = {}
    for path in paths:
        if declared.get(path) and not declared[path] & nearest:
            others[path] = sorted(map(direction, declared[path]))
            continue
        try:
            pairs = (
                approved_pairs(path, _entries(path, request), request)
                if path in declared
                else read_one_file(path, *request)
            )
            yield from (pair._replace(line=addressed(f"{path}:{pair.line}")) for pair in pairs)
        except OtherLanguages as error:
            if not all(request.labels):
                raise
            others[path] = error.found
    found = sorted({language for languages in others.values() for language in languages})
    if len(others) == len(paths):
        raise OtherLanguages("This set of files", found, request.labels)
    if others:
        names = listed(list(map(str, others)), 3)
        say(f"Left out {len(others):,} file(s) in other languages ({listed(found)}): {names}.")


def _entries(path: Path, request: Request) -> Iterator[Entry]:
    return CATALOGUES[ending_of(path)](path, request.encoding)
