"""Reads parallel text as people keep it. A file's ending gives its format."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry, approved_pairs, direction, nearest_directions
from reorder_tf.formats.catalogues.mo import mo_entries
from reorder_tf.formats.catalogues.po import po_entries
from reorder_tf.formats.catalogues.xliff import xliff_entries
from reorder_tf.formats.field.elan import read_elan
from reorder_tf.formats.field.flex import read_flextext
from reorder_tf.formats.field.kinds import FieldFormat, field_format
from reorder_tf.formats.field.lift import read_lift
from reorder_tf.formats.field.toolbox import read_toolbox
from reorder_tf.formats.field.verses import has_a_verse_a_line, pair_usfm, pair_verse_lines
from reorder_tf.formats.lines import among_many_files, ending_of, zip_lines
from reorder_tf.formats.pairs import OtherLanguages, Pair, Request, listed, without_blank_end
from reorder_tf.formats.resources.files import RESOURCES, are_resources, matched_entries
from reorder_tf.formats.resources.string_catalog import catalog_entries
from reorder_tf.formats.tables.delimited import read_column, read_csv, read_tsv
from reorder_tf.formats.tables.json_records import read_json, read_json_lines
from reorder_tf.formats.tables.workbook import read_workbook
from reorder_tf.formats.tmx import read_tmx
from reorder_tf.runtime.progress import progress, say
from reorder_tf.runtime.scratch import addressed

PO_ENDINGS = (".po", ".pot")
XLIFF_ENDINGS = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
CATALOGUES: dict[str, Callable[[Path, str], Iterator[Entry]]] = {
    **dict.fromkeys(PO_ENDINGS, po_entries),
    **dict.fromkeys((".mo", ".gmo"), mo_entries),
    **dict.fromkeys(XLIFF_ENDINGS, xliff_entries),
    ".xcstrings": catalog_entries,
}
READERS: dict[str, Callable[[Path, Request], Iterator[Pair]]] = {
    ".tsv": read_tsv,
    ".csv": read_csv,
    ".tmx": read_tmx,
    ".flextext": read_flextext,
    ".eaf": read_elan,
    ".json": read_json,
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
}
_FIELD_READERS = {
    FieldFormat.FLEX: read_flextext,
    FieldFormat.ELAN: read_elan,
    FieldFormat.LIFT: read_lift,
    FieldFormat.TOOLBOX: read_toolbox,
}
_NO_PAIRS = {
    FieldFormat.USFM: "USFM, in one language. Give it and its translation to `reorder-tf pair`",
    FieldFormat.TBX: "a TBX termbase, with no sentences. Give it with --dictionary or --glossary",
}
# A folder's .txt and .json files are seldom pairs, and templates have no translations.
FOLDER_ENDINGS = {*CATALOGUES, *READERS} - {".json", ".pot"}
_NOT_READ = {
    "Save it as XLSX or CSV": ".xls .xlsb .ods .numbers .parquet .arrow .feather .db .sqlite",
    "Unpack it, and name the files or their folder": ".zip .tar .tgz .7z .rar .bz2 .xz .zst .sdlppx .xlz",
    "Export it as TMX, XLIFF or PO": ".sdltm .sdltb .ttx .resx .resw .ts .ftl .ini .toml "
    ".stringsdict .properties .yaml .yml",
    "Put its sentences and their translations in a table": ".doc .docx .odt .rtf .pdf .html .htm .srt .vtt",
}


def read_two_files(source: Path, target: Path, encoding: str = "utf-8", language: str = "") -> Iterator[Pair]:
    """Matches resources by key, with the target `language`'s plurals, USFM by verse, and text by line."""
    if are_resources(source, target):
        return approved_pairs(target, matched_entries(source, target, encoding, language), Request())
    if {ending_of(source), ending_of(target)} <= CATALOGUES.keys():
        raise InputError(f"{target} is a catalogue, and holds both sides. Give it with --pairs.")
    if are_usfm(source, target):
        return pair_usfm([[source], [target]], (source, target), encoding)
    columns = [(path, read_column(path, encoding)) for path in (source, target)]
    if any(has_a_verse_a_line(path, encoding) for path in (source, target)):
        return pair_verse_lines(zip_lines(*columns), (source, target))
    command = shlex.join(["reorder-tf", "pair", str(source), str(target)])
    advice = f" To match their sentences, run `{command} > pairs.tsv`, and give that file with --pairs."
    rows = zip_lines(*columns, advice=advice)
    return without_blank_end(Pair(number, *row) for number, row in enumerate(rows, 1))


def are_usfm(*paths: Path) -> bool:
    """Whether a source and a target are USFM. Refuses one alone, and a file that holds both sides."""
    kinds = {path: field_format(path) for path in paths}
    for path, kind in kinds.items():
        if kind and kind != FieldFormat.USFM:
            raise InputError(f"{path} is a {kind} file, and holds both sides. Give it to `run` with --pairs.")
    usfm, others = ([path for path in paths if bool(kinds[path]) == wanted] for wanted in (True, False))
    if usfm and others:
        raise InputError(f"{usfm[0]} is USFM, but {others[0]} is not. Verses can be matched only in USFM.")
    return bool(usfm)


def read_one_file(
    path: Path,
    encoding: str = "utf-8",
    columns: Sequence[str] = (),
    languages: Sequence[str] = ("", ""),
    terms: bool = False,
    senses: bool = False,
) -> Iterator[Pair]:
    """Says on stderr what it takes. An unknown ending means TSV. `columns` are names, or count from 1."""
    ending, request = ending_of(path), Request(encoding, columns, languages, terms, senses)
    if ending not in READERS | CATALOGUES and (kind := field_format(path)):
        if kind in _NO_PAIRS:
            raise InputError(f"{path} is {_NO_PAIRS[kind]}.")
        return _FIELD_READERS[kind](path, request)
    for advice, endings in _NOT_READ.items():
        if ending in endings.split():
            raise InputError(f"{path}: {ending} is a format that reorder-tf does not read. {advice}.")
    if ending in RESOURCES and ending not in READERS:
        raise InputError(
            f"{path} is in one language. Give it and its translation with --source and --target."
        )
    if ending in CATALOGUES:
        return approved_pairs(path, CATALOGUES[ending](path, encoding), request)
    return READERS.get(ending, read_tsv)(path, request)


def read_terms(path: Path, request: Request) -> Iterator[Pair]:
    """A glossary, in any form that holds pairs. Its rows may have comments, and its lines may be comments."""
    pairs = read_one_file(path, *request._replace(terms=True))
    return (pair._replace(source=pair.source.strip(), target=pair.target.strip()) for pair in pairs)


def visible_files(folder: Path) -> list[Path]:
    """The files at any depth, in a fixed order, without hidden ones and the locks that Office leaves."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )


def files_in(folder: Path) -> list[Path]:
    """The files of pairs in a folder. An MO file gives way to its PO file."""
    return [
        path
        for path in visible_files(folder)
        if ending_of(path) in FOLDER_ENDINGS
        and not (path.suffix in (".mo", ".gmo") and path.with_suffix(".po").exists())
    ]


def read_files(paths: Sequence[Path], request: Request) -> Iterator[Pair]:
    """Reads many files as one corpus, and leaves out those of other languages. A `line` names its file."""
    catalogues = [path for path in paths if ending_of(path) in CATALOGUES]
    # Read twice, so that the catalogues of a hundred other languages are never in memory together.
    with among_many_files():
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
            with among_many_files():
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
