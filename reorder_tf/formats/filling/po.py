"""The gaps of a PO file."""

from collections.abc import Sequence

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import is_stub, keys_among
from reorder_tf.formats.catalogues.format_strings import broken_format, formats_in, java_quoted
from reorder_tf.formats.catalogues.po import Message, PoFile
from reorder_tf.formats.filling.document import Gap, Warn
from reorder_tf.formats.filling.languages import new_language
from reorder_tf.formats.messages.plurals import Plurals, parse_plurals, plurals_of
from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.text.languages import known_tag


class PoDocument(PoFile):
    def gaps(self, languages: Sequence[str], warn: Warn) -> list[Gap]:
        self._refuse_repeats()
        translated = [one for one in self.messages if set(_existing(one)) - {"", *one.sources}]
        is_translated = any("fuzzy" not in message.flags for message in translated)
        new = new_language(self.path, self.languages, languages, warn, is_translated)
        plurals = self._plurals(new, has_forms=any(message.sources[1:] for message in translated))
        if not languages[1]:
            warn(
                f"The model does not name its target language, so {self.path} keeps its own "
                f"({self.languages[1] or 'none'}) and its plural forms. To set them, give --target-lang."
            )
        fields = {"Language": new.replace("-", "_"), "Plural-Forms": plurals.header if plurals else ""}
        self.new_fields = {name: value for name, value in fields.items() if value}
        keys = keys_among((message.sources[0] for message in self.messages), self.path, warn)
        gaps = filter(None, (self._gap(message, plurals) for message in self.messages))
        return [gap._replace(is_key=gap.sources[0] in keys) for gap in gaps]

    def _refuse_repeats(self) -> None:
        lines: dict[tuple[str | None, str], int] = {}
        for message in self.messages:
            if (
                first := lines.setdefault((message.context, message.sources[0]), message.line)
            ) != message.line:
                raise InputError(
                    f"{self.path}, line {message.line}: this entry repeats that of line {first}, which "
                    "msgfmt refuses. Merge them with msguniq."
                )

    def _plurals(self, new: str, has_forms: bool) -> Plurals | None:
        """Forms that are translated stay in their places, so the header that they follow stands."""
        header, declared = self.field("Plural-Forms"), self.languages[1]
        stated, usual = parse_plurals(header), plurals_of(new or declared)
        if has_forms and not stated and header and "INTEGER" not in header:
            raise InputError(f"{self.path}: its Plural-Forms does not work ({header}). Mend that header.")
        if stated and new and not has_forms:
            # A template's forms are those of its sources.
            if known_tag(declared):
                return usual
            if usual and set(stated.picks[2:]) == {stated.picks[0]} == {1}:
                return usual
        return stated or usual

    def _gap(self, message: Message, plurals: Plurals | None) -> Gap | None:
        sources, existing, formats = message.sources, _existing(message), formats_in(message.flags)
        if len(sources) > 1:
            plurals = self._checked(plurals, message)
            sources = [_source_of_form(message, plurals, form) for form in range(plurals.forms)]
            existing = [*existing, *[""] * plurals.forms][: plurals.forms]
            if len(existing) != len(message.translations):
                self.translate(message, existing, fuzzy=False)  # Stands if the gap cannot be filled.
        missing = [form for form, source in enumerate(sources) if source.strip() and not existing[form]]

        def revise(translations: list[str], _: Warn) -> list[str]:
            ended = [_with_line_feeds_of(message.sources[0], translation) for translation in translations]
            return [java_quoted(sources[-1], one) for one in ended] if "java" in formats else ended

        def fill(translations: list[str], fuzzy: bool) -> None:
            filled = dict(zip(missing, translations, strict=True))
            for form, translation in filled.items():
                may_omit = bool(message.sources[1:] and plurals and plurals.may_omit(form))
                if name := broken_format(message.sources[-1], translation, formats, may_omit):
                    raise ValueError(f"{translation!r} would break its {name}-format")
            self.translate(message, [filled.get(form, old) for form, old in enumerate(existing)], fuzzy)

        # One translation of the plural cannot be right for several forms.
        marked = "fuzzy" in message.flags or any(sources.count(sources[form]) > 1 for form in missing)
        wanted = [sources[form] for form in missing]
        return (
            Gap(message.line, wanted, fill, marked, message.context or "", True, revise, note=lambda _: None)
            if missing
            else None
        )

    def _checked(self, plurals: Plurals | None, message: Message) -> Plurals:
        where = f"{self.path}, line {message.line}"
        if not plurals:
            raise InputError(
                f"{where}: this entry has a plural, and the target's plural forms "
                "are not known. Give --target-lang, or set Language and Plural-Forms in its header."
            )
        if any(message.translations[plurals.forms :]):
            raise InputError(
                f"{where}: this entry has {len(message.translations)} translations, but the "
                f"language has {plurals.forms} plural form(s). Mend it, or the header's Plural-Forms."
            )
        return plurals


def _existing(message: Message) -> list[str]:
    return ["" if is_stub(message.sources[0], text) else text for text in message.translations]


def _source_of_form(message: Message, plurals: Plurals, form: int) -> str:
    singular, plural = message.sources
    # msgfmt holds every form to the plural's arguments.
    is_valid = not broken_format(plural, singular, formats_in(message.flags), plurals.may_omit(form))
    is_alike = same_placeholders(singular, plural)
    return singular if is_valid and plurals.takes_singular(form, is_alike) else plural


def _with_line_feeds_of(source: str, translation: str) -> str:
    """msgfmt wants both to begin with one or neither, and to end likewise."""
    if source.startswith("\n") != translation.startswith("\n"):
        translation = "\n" * source.startswith("\n") + translation.lstrip("\n")
    if source.endswith("\n") != translation.endswith("\n"):
        translation = translation.rstrip("\n") + "\n" * source.endswith("\n")
    return translation
