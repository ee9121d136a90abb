"""Two resource files, matched by key, as a corpus."""

from collections.abc import Iterator
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.resources.drafts import Drafts
from reorder_tf.formats.resources.files import language_of_resource, open_resource
from reorder_tf.formats.resources.texts import origins, unlike_arrays


def matched_entries(source: Path, target: Path, encoding: str, language: str) -> Iterator[Entry]:
    """Lines are the target's. A text that repeats its source is untranslated, as many tools export it so."""
    paths = source, target
    sources, targets = (open_resource(path, encoding).texts for path in paths)
    keys = origins(sources, language or language_of_resource(target), targets)
    if not keys.keys() & targets.keys():
        raise InputError(f"{source} and {target} have no key in common. Name one file in its two languages.")
    drafts, unmatched = [Drafts(path) for path in paths], unlike_arrays(sources, targets)
    for key, origin in keys.items():
        text = sources[origin].text
        line, translation = targets[key] if key in targets and key not in unmatched else (0, "")
        is_draft = drafts[0].has(origin, text) or drafts[1].has(key, translation)
        yield Entry(line, ("", ""), text, translation * (translation != text), is_draft, key.context(text))
