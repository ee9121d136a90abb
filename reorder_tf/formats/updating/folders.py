"""Pairs each file of a folder with the place of its translation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from reorder_tf.formats.filling.registry import format_of
from reorder_tf.formats.readers import CATALOGUES, visible_files
from reorder_tf.formats.resources.naming import Mark, mark_in
from reorder_tf.text.languages import EXACT, IMPLIED, choose, fit


class _Version(NamedTuple):
    """One language's version of a file."""

    path: Path
    name: str  # Its path inside the folder, with `.po` for `.pot`.
    mark: Mark | None

    @property
    def language(self) -> str:
        return self.mark.language if self.mark else ""

    @property
    def is_template(self) -> bool:
        return self.path.suffix == ".pot"


_Families = defaultdict[str, list[_Version]]  # By what the names of a file's versions have in common.


def files_below(folder: Path) -> list[Path]:
    """The visible files, without our tables of drafts."""
    return [path for path in visible_files(folder) if not path.name.endswith(".drafts.csv")]


def paired(folder: Path, output: Path, languages: Sequence[str], encoding: str) -> dict[Path, Path]:
    """Each source in the `folder`, with the path of its translation in `output`, which may be the same.

    Of a file that is there in several languages, only the source language's version is a source.
    """
    is_in_place = output.resolve() == folder.resolve()
    is_inside = not is_in_place and output.resolve().is_relative_to(folder.resolve())
    files = [
        path for path in files_below(folder) if not (is_inside and output.resolve() in path.resolve().parents)
    ]
    sources, targets = _families(files, folder, languages), _families(files_below(output), output, languages)
    # A new file joins the others of its kind, in `de_DE` if that is what the project calls `de`.
    named = {(one.language, Path(one.name).suffix) for versions in targets.values() for one in versions}
    spelt = {
        end: name for name, end in sorted(named, reverse=True) if fit(languages[1], name) in (EXACT, IMPLIED)
    }
    pairs: dict[Path, Path] = {}
    for family, versions in sources.items():
        originals = [
            one for one in versions if not one.language or fit(languages[0], one.language) is not None
        ]
        if not originals:
            pairs |= {one.path: output / one.name for one in versions}
            continue
        # A template is more recent than a catalogue of the source language.
        original = min(originals, key=lambda one: (not one.is_template, not one.language))
        others = [one for one in targets[family] if one.language]
        (place,) = choose(languages[1:], [one.language for one in others])
        language = spelt.get(Path(original.name).suffix, languages[1]).replace("_", "-")
        name = _new_name(original, others, language, is_in_place) if place is None else others[place].name
        pairs[original.path] = output / name
    return {
        source: target
        for source, target in pairs.items()
        if source.resolve() != target.resolve() or _is_catalogue_for(languages[1], source, encoding)
    }


def _families(paths: Iterable[Path], folder: Path, languages: Sequence[str]) -> _Families:
    versions = []
    for path in paths:
        if (known := format_of(path)) and path.suffix != ".gz":
            name = re.sub(r"\.pot$", ".po", path.relative_to(folder).as_posix())
            versions.append(_Version(path, name, mark_in(name, languages, known.is_whole)))
    templates = defaultdict(list)
    for template in filter(lambda one: one.is_template, versions):
        templates[template.path.parent].append(template)
    families: _Families = defaultdict(list)
    for version in versions:
        family = version.mark.removed() if version.mark else version.name
        # In GNU's layout, `de.po` belongs to the one template beside it.
        if Path(family).name == ".po" and len(beside := templates[version.path.parent]) == 1:
            family = beside[0].name
        families[family].append(version)
    return families


def _new_name(original: _Version, others: Sequence[_Version], language: str, is_in_place: bool) -> str:
    """It follows the source's name, or else that of the translation into another language."""
    models = [original, *others] if is_in_place or original.is_template else [original]
    if language and (mark := next((one.mark for one in models if one.mark), None)):
        return mark.replaced(language)
    if language and is_in_place and original.is_template:
        name = Path(original.name)
        return str(name.parent / language.replace("-", "_") / "LC_MESSAGES" / name.name)
    return original.name


def _is_catalogue_for(language: str, path: Path, encoding: str) -> bool:
    """Only such a file is its own source. A template must not become a translation."""
    if path.suffix == ".xcstrings":
        return True
    entries = CATALOGUES[path.suffix](path, encoding) if path.suffix in CATALOGUES else ()
    return any(fit(language, entry.languages[1]) is not None for entry in entries)
