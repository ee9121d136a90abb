"""Opens a resource file, tells its language, and matches two of them by key."""

import re
from collections.abc import Iterator
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.lines import ending_of
from reorder_tf.formats.resources.android import AndroidResource
from reorder_tf.formats.resources.apple_strings import AppleStrings
from reorder_tf.formats.resources.drafts import read_drafts
from reorder_tf.formats.resources.json_file import JsonResource
from reorder_tf.formats.resources.texts import Resource, origins, unlike_arrays
from reorder_tf.text.languages import NOT_IN_PATHS, is_widely_known, known_tag

RESOURCES: dict[str, type[Resource]] = {
    **dict.fromkeys((".json", ".arb"), JsonResource),
    ".xml": AndroidResource,
    ".strings": AppleStrings,
}
# In a file's own name, three letters are more often a word, such as `app`.
_SUBTAGS = r"(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?"
_IN_NAME = re.compile(rf"(?:^|[._-])([a-z]{{2}}{_SUBTAGS})$")
_IN_FOLDER = re.compile(rf"values-([a-z]{{2,3}}{_SUBTAGS})(?:-.*)?|(.+)\.lproj|([a-z]{{2}}{_SUBTAGS})")


def are_resources(*paths: Path) -> bool:
    """One ending alone does not tell: beside train.eng, train.arb is Arabic."""
    return all(ending_of(path) in RESOURCES for path in paths)


def open_resource(path: Path, encoding: str, content: bytes | None = None) -> Resource:
    """Its ending is one of `RESOURCES`. `content` is read in place of the file."""
    return RESOURCES[ending_of(path)](path, encoding, content)


def language_of_resource(path: Path) -> str:
    """As in values-pt-rBR/strings.xml, de.lproj/Main.strings, de/menu.json and app_de.arb, or nothing."""
    folder = re.sub(r"(?<=-)(?:r(?=[A-Z]{2})|b\+)", "", path.absolute().parent.name).replace("+", "-")
    places = _IN_FOLDER.fullmatch(folder), _IN_NAME.search(Path(path.name.removesuffix(".gz")).stem)
    tags = (
        known_tag(found[found.lastindex or 0])
        for found in places
        if found and found.string not in NOT_IN_PATHS
    )
    return next((tag for tag in tags if tag and is_widely_known(tag)), "")


def matched_entries(source: Path, target: Path, encoding: str, language: str) -> Iterator[Entry]:
    """Matches two files by key. A text that repeats its source is untranslated: many tools export it so."""
    paths = source, target
    sources, targets = (open_resource(path, encoding).texts for path in paths)
    keys = origins(sources, language or language_of_resource(target), targets)
    if not keys.keys() & targets.keys():
        raise InputError(f"{source} and {target} have no key in common. Name one file in its two languages.")
    drafts, unmatched = [read_drafts(path) for path in paths], unlike_arrays(sources, targets)
    for key, origin in keys.items():
        text = sources[origin].text
        line, translation = targets[key] if key in targets and key not in unmatched else (0, "")
        listed = (drafts[0].get(str(origin)), text), (drafts[1].get(str(key)), translation)
        is_draft = any(row and not row.approves(side) for row, side in listed)
        yield Entry(line, ("", ""), text, translation * (translation != text), is_draft, key.context(text))
