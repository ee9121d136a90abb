"""Opens a resource file and matches two of them by key."""

from collections.abc import Iterator
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.lines import ending_of
from reorder_tf.formats.resources.android import AndroidResource
from reorder_tf.formats.resources.apple_strings import AppleStrings
from reorder_tf.formats.resources.drafts import read_drafts
from reorder_tf.formats.resources.json_file import JsonResource
from reorder_tf.formats.resources.naming import language_of_resource
from reorder_tf.formats.resources.texts import Resource, origins, unlike_arrays

RESOURCES: dict[str, type[Resource]] = {
    **dict.fromkeys((".json", ".arb"), JsonResource),
    ".xml": AndroidResource,
    ".strings": AppleStrings,
}


def are_resources(*paths: Path) -> bool:
    """One ending alone does not tell: beside train.eng, train.arb is Arabic."""
    return all(ending_of(path) in RESOURCES for path in paths)


def open_resource(path: Path, encoding: str, content: bytes | None = None) -> Resource:
    """Its ending is one of `RESOURCES`. `content` is read in place of the file."""
    return RESOURCES[ending_of(path)](path, encoding, content)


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
