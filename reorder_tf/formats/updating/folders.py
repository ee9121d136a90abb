"""Pairs each file of a folder with the place of its translation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from reorder_tf.formats.filling.registry import require_format
from reorder_tf.text.languages import NOT_IN_PATHS, choose, fit, is_widely_known

# A language's code, as in `en/`, `en.lproj/`, `en.json`, `page.en.md` and `app_en_GB.arb`.
_CODE = r"(?P<code>[a-z]{2}(?:[-_](?:[A-Z][a-z]{3}|[A-Z]{2}|\d{3}))*)"
_IN_PATH = re.compile(rf"(?:^|(?<=/)){_CODE}(?:\.lproj)?/")
_IN_DOCUMENT_NAME = re.compile(rf"\.{_CODE}(?=\.\w+$)")  # In `how-to.md`, `to` is no Tongan.
_IN_OTHER_NAME = re.compile(rf"(?:^|(?<=/)|[._-]){_CODE}(?=\.\w+$)")


class _Version(NamedTuple):
    """One language's version of a file."""

    path: Path
    name: str  # Its path inside the folder.
    code: re.Match[str] | None

    @property
    def language(self) -> str:
        return self.code["code"] if self.code else ""

    @property
    def family(self) -> str:
        """What the names of all the file's versions have in common."""
        name = self.name[: self.code.start()] + self.name[self.code.end() :] if self.code else self.name
        return _as_po(name).replace("LC_MESSAGES/", "")

    def name_in(self, languages: Sequence[str]) -> str:
        """The name of its translation, which has the target's code in place of the source's."""
        if not (self.code and languages[1] and fit(languages[0], self.language) is not None):
            return _as_po(self.name)
        code = languages[1].replace("-", "_") if self.path.suffix in (".po", ".pot", ".arb") else languages[1]
        return _as_po(self.name[: self.code.start("code")] + code + self.name[self.code.end("code") :])


def files_below(folder: Path) -> list[Path]:
    """At any depth, in a fixed order, without hidden files, Word's lock files and our tables of drafts."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not path.name.endswith(".drafts.csv")
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    )


def paired(
    sources: Iterable[Path], targets: Iterable[Path], folders: Sequence[Path], languages: Sequence[str]
) -> dict[Path, Path]:
    """For each of the `sources` that is not another language's version of one, its translation's path.

    That is the version in the target language among the existing `targets`, or else a file of the same name.
    `folders` are those that hold the two.
    """
    translations, pairs = _families(targets, folders[1]), {}
    for family, versions in _families(sources, folders[0]).items():
        originals = [one for one in versions if not one.code or fit(languages[0], one.language) is not None]
        # A template is more recent than a catalogue of the source language.
        chosen = sorted(originals, key=lambda one: (one.path.suffix != ".pot", not one.code))[:1]
        (place,) = choose(languages[1:], [one.language for one in translations[family]])
        for version in chosen or versions:
            is_found = chosen and place is not None
            pairs[version.path] = (
                translations[family][place].path if is_found else folders[1] / version.name_in(languages)
            )
    return pairs


def _families(paths: Iterable[Path], folder: Path) -> defaultdict[str, list[_Version]]:
    families = defaultdict(list)
    for path in paths:
        name = path.relative_to(folder).as_posix()
        in_name = _IN_DOCUMENT_NAME if require_format(path).is_whole else _IN_OTHER_NAME
        codes = (found for pattern in (in_name, _IN_PATH) for found in pattern.finditer(name))
        code = next(
            (one for one in codes if one["code"] not in NOT_IN_PATHS and is_widely_known(one["code"])), None
        )
        version = _Version(path, name, code)
        families[version.family].append(version)
    return families


def _as_po(name: str) -> str:
    return re.sub(r"\.pot$", ".po", name)
