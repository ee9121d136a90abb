"""Which language a filled file says that it is in."""

from collections.abc import Sequence
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.filling.document import Warn
from reorder_tf.text.languages import fit, known_tag


def new_language(path: Path, declared: Sequence[str], languages: Sequence[str], warn: Warn) -> str:
    """The language to write into the file, or nothing if its own stands."""
    source, target = languages
    if known_tag(source) and known_tag(declared[0]) and fit(source, declared[0]) is None:
        warn(f"{path} is written in {declared[0]}, but the model translates from {source}.")
    if not target or fit(target, declared[1]) is not None:
        return ""
    # A template often states the language of its sources.
    is_template = any(fit(own, declared[1]) is not None for own in (source, declared[0] or "en"))
    if not known_tag(declared[1]) or is_template:
        return target
    if not known_tag(target):
        return ""  # A private code may mean that very language.
    raise InputError(
        f"{path} is a catalogue for {declared[1]}, but the translations would be in {target}. "
        f"Use another model or catalogue, or give --target-lang {declared[1]}."
    )
