"""Finds each document's translation in another folder, by its name."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import regex

from reorder_tf.errors import InputError
from reorder_tf.formats.documents.registry import READERS
from reorder_tf.formats.lines import ending_of
from reorder_tf.runtime.progress import say
from reorder_tf.text.languages import fit, is_widely_known, known_tag

_ENDINGS = ".txt", *READERS
# What may name a language at the end of a name, the longer first.
_MARKS = r"[._ -]([^\W_]+[_-][^\W_]+)$", r"[._ -]([^\W_]+)$"


def namesakes(folders: tuple[Path, Path], languages: tuple[str, str]) -> list[tuple[Path, Path]]:
    """Names match as they are, or else whatever their case, format and language. It lists the other files."""
    sides = [dict(_documents(*side)) for side in zip(folders, languages, strict=True)]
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


def _documents(folder: Path, language: str) -> Iterator[tuple[Path, str]]:
    """Each one's path within the folder, and the name that its translation shares."""
    for path in sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file()):
        if any(part.startswith((".", "~$")) for part in path.parts):
            continue
        name, ending = (
            unicodedata.normalize("NFC", path.as_posix()).lower().removesuffix(".gz"),
            ending_of(path),
        )
        bare = _unmarked(name.removesuffix(ending) if ending in _ENDINGS else name, language)
        if ending in ("", *_ENDINGS) or bare != name:
            yield path, bare
        else:
            say(f"Left out {folder / path}: {ending} is no kind of document, and no language that was named.")


def _unmarked(name: str, language: str) -> str:
    """Unless the language is given, only a well-known code after a dot counts: `do_it` has none."""
    for mark in filter(None, (regex.search(pattern, name) for pattern in _MARKS)):
        if language and fit(language, mark[1]) is not None:
            return name[: mark.start()]
        if not language and mark[0][0] == "." and (tag := known_tag(mark[1])) and is_widely_known(tag):
            return name[: mark.start()]
    return name
