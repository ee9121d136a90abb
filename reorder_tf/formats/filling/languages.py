"""Which language a filled file says that it is in."""

from collections.abc import Sequence
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.filling.document import Warn
from reorder_tf.text.languages import IMPLIED, fit, known_tag, tag_of


class WrongLanguage(InputError):
    """A file is not in the model's language pair. In a folder, such a file is passed over."""


def target_language(of_model: str, asked: str | None) -> str:
    """`asked` may name the language of a model that names none, or a variant of its language."""
    if asked and known_tag(of_model) and fit(of_model, asked) is None:
        raise InputError(
            f"The model translates into {of_model}, and not into {asked}. Use a model for {asked}."
        )
    return tag_of(asked or of_model)


def check_source(path: Path, declared: str, source: str, warn: Warn) -> None:
    """Warns of a file that is not written in the model's `source` language."""
    if known_tag(source) and known_tag(declared) and fit(source, declared) is None:
        warn(f"{path} is written in {declared}, but the model translates from {source}.")


def new_language(
    path: Path, declared: Sequence[str], languages: Sequence[str], warn: Warn, is_translated: bool = False
) -> str:
    """The language to write into the file, or nothing if the one that it has `declared` stands.

    Raises WrongLanguage for a file in another language, unless it is a template that nobody has translated.
    """
    (source, target), stated = languages, declared[1]
    check_source(path, declared[0], source, warn)
    if not target:
        return ""
    if (quality := fit(target, stated)) is None:
        # A template often states the language of its sources.
        is_template = any(fit(side, stated) is not None for side in (source, declared[0] or "en"))
        if not known_tag(stated) or (is_template and not is_translated):
            return target
        if known_tag(target):  # A private code may mean that very language.
            raise WrongLanguage(
                f"{path} is a catalogue for {stated}, but the translations would be in {target}. "
                f"Use a model for {stated}, or a template or catalogue for {target}."
            )
    if quality is None or (quality > IMPLIED and "-" in target):
        warn(f"{path} stays a catalogue for {stated}, though the translations are in {target}.")
    return ""
