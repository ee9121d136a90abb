"""Which language a filled file says that it is in."""

from collections.abc import Sequence
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.filling.document import Warn
from reorder_tf.text.languages import IMPLIED, fit, known_tag, tag_of


def target_language(own: str, asked: str | None) -> str:
    """What is asked for may name a model's unnamed language, or a variant of its `own`, but no other."""
    if asked and known_tag(own) and fit(own, asked) is None:
        raise InputError(f"The model translates into {own}, and not into {asked}. Use a model for {asked}.")
    return tag_of(asked or own)


def check_source(path: Path, declared: str, source: str, warn: Warn) -> None:
    """Warns of a file that is not written in the model's `source` language."""
    if known_tag(source) and known_tag(declared) and fit(source, declared) is None:
        warn(f"{path} is written in {declared}, but the model translates from {source}.")


def new_language(
    path: Path, declared: Sequence[str], languages: Sequence[str], warn: Warn, is_translated: bool = False
) -> str:
    """The language to write into the file, or nothing if its own stands, as it does if it `is_translated`."""
    (source, target), own = languages, declared[1]
    check_source(path, declared[0], source, warn)
    if not target:
        return ""
    if (quality := fit(target, own)) is None:
        # A template often states the language of its sources.
        is_template = any(fit(side, own) is not None for side in (source, declared[0] or "en"))
        if not known_tag(own) or (is_template and not is_translated):
            return target
        if known_tag(target):  # A private code may mean that very language.
            raise InputError(
                f"{path} is a catalogue for {own}, but the translations would be in {target}. "
                f"Use a model for {own}, or a template or catalogue for {target}."
            )
    if quality is None or (quality > IMPLIED and "-" in target):
        warn(f"{path} stays a catalogue for {own}, though the translations are in {target}.")
    return ""
