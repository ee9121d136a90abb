"""The gaps of a PO file."""

from collections.abc import Sequence

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.plurals import Plurals, parse_plurals, plurals_of
from reorder_tf.formats.catalogues.po import Message, PoFile
from reorder_tf.formats.filling.document import Gap, Warn
from reorder_tf.formats.filling.languages import new_language
from reorder_tf.formats.placeholders import broken_format, same_placeholders
from reorder_tf.text.languages import known_tag


class PoDocument(PoFile):
    def gaps(self, languages: Sequence[str], warn: Warn) -> list[Gap]:
        stated = parse_plurals(self.field("Plural-Forms"))
        declared, new = self.languages[1], new_language(self.path, self.languages, languages, warn)
        # The forms of a file that called itself English are English.
        plurals = plurals_of(new or declared) if not stated or (new and known_tag(declared)) else stated
        if not languages[1]:
            warn(
                f"The model does not name its target language, so {self.path} keeps its own "
                f"({declared or 'none'}) and its plural forms. To set them, give --target-lang."
            )
        fields = {"Language": new.replace("-", "_"), "Plural-Forms": plurals.header if plurals else ""}
        self.new_fields = {name: value for name, value in fields.items() if value}
        return [gap for message in self.messages if (gap := _gap(self, message, plurals))]


def _gap(file: PoFile, message: Message, plurals: Plurals | None) -> Gap | None:
    sources, existing = message.sources, message.translations
    if len(sources) > 1:
        if not plurals:
            raise InputError(
                f"{file.path}, line {message.line}: this entry has a plural, and the target's plural forms "
                "are not known. Give --target-lang, or set Language and Plural-Forms in its header."
            )
        if any(existing[plurals.forms :]):
            raise InputError(
                f"{file.path}, line {message.line}: this entry has {len(existing)} translations, but the "
                f"language has {plurals.forms} plural form(s). Mend it, or the header's Plural-Forms."
            )
        sources = [_source_of_form(message, plurals, form) for form in range(plurals.forms)]
        existing = [*existing, *[""] * plurals.forms][: plurals.forms]
        if len(existing) != len(message.translations):
            file.translate(message, existing, fuzzy=False)  # Stands if the gap cannot be filled.
    missing = [form for form, source in enumerate(sources) if source.strip() and not existing[form]]

    def fill(translations: list[str], fuzzy: bool) -> None:
        filled = dict(zip(missing, translations, strict=True))
        for form, translation in filled.items():
            if flag := broken_format(sources[form], translation, message.flags):
                raise ValueError(f"{translation!r} would break its {flag}")
        file.translate(message, [filled.get(form, old) for form, old in enumerate(existing)], fuzzy)

    # One translation of the plural cannot be right for several forms.
    shared = any(sources.count(sources[form]) > 1 for form in missing)
    return Gap(message.line, [sources[form] for form in missing], fill, shared) if missing else None


def _source_of_form(message: Message, plurals: Plurals, form: int) -> str:
    singular, plural = message.sources
    if plurals.picks[1] != form or plurals.picks[5] == form:
        return plural
    # `One file` will not do for a form that is also used for 0 or 21.
    is_alike = same_placeholders(singular, plural) and not broken_format(plural, singular, message.flags)
    return singular if is_alike or plurals.picks.count(form) == 1 else plural
