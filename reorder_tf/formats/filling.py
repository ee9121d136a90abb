"""Fills what a PO or XLIFF catalogue leaves untranslated."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.placeholders import broken_format, same_placeholders
from reorder_tf.formats.plurals import Plurals, parse_plurals, plurals_of
from reorder_tf.formats.po import Message, PoFile
from reorder_tf.formats.readers import PO_ENDINGS, ending_of
from reorder_tf.formats.xliff import Segment, XliffFile
from reorder_tf.limits import OK
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.storage import atomic
from reorder_tf.text.languages import fit, known_tag

Answer = Mapping[str, Any]
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


class _Gap(NamedTuple):
    """`fill` takes a translation of each source, and whether to mark them. It raises ValueError to refuse."""

    line: int
    sources: list[str]
    fill: Callable[[list[str], bool], None]
    always_marked: bool = False


class Catalogue:
    """A PO or XLIFF file to be filled. It is read at once, so that damage shows before a model is loaded."""

    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self._path = path
        self._file = PoFile(path, encoding) if ending_of(path) in PO_ENDINGS else XliffFile(path)

    def fill(
        self, output: Path, search: Callable[[list[str]], Iterable[Answer]], languages: Sequence[str]
    ) -> None:
        """Writes `output` whole or not at all. `search` answers as `Translator.search` does."""
        if isinstance(self._file, PoFile):
            fields, gaps = _po_gaps(self._file, languages)
            saved: Callable[[], bytes] = partial(self._file.saved, fields)
        else:
            gaps, saved = list(_xliff_gaps(self._file, languages)), self._file.saved
        sources = list(dict.fromkeys(source for gap in gaps for source in gap.sources))
        answers = dict(zip(sources, search(sources), strict=True))
        outcomes = Counter(self._fill(gap, [answers[source] for source in gap.sources]) for gap in gaps)
        with atomic(output) as written:
            written.write_bytes(saved())
        say(
            f"{output}: {outcomes['memory']:,} filled from the memory, {outcomes['marked']:,} filled and "
            f"marked for review, {outcomes['left']:,} left untranslated."
        )

    def _fill(self, gap: _Gap, answers: list[Answer]) -> str:
        where = f"{self._path}, line {gap.line}"
        marked = gap.always_marked or any(answer.get("origin") != "memory" for answer in answers)
        try:
            gap.fill(list(map(_checked, gap.sources, answers)), marked)
        except ValueError as error:
            warn(f"{where}: left untranslated, because {error}.")
            return "left"
        if doubts := dict.fromkeys(filter(None, (answer.get("warnings") for answer in answers))):
            warn(f"{where}: {'; '.join(doubts)}.")
        return "marked" if marked else "memory"


def _checked(source: str, answer: Answer) -> str:
    if answer["status"] != OK:
        raise ValueError(f"the model refused it: {answer['status']}")
    translation = answer["translation"].strip()
    if not translation or set(_CONTROL.findall(translation)) - set(source):
        raise ValueError("the model's answer is blank or holds a control character")
    if answer.get("origin") != "memory" and not same_placeholders(source, translation):
        raise ValueError(f"its placeholders or tags are not those of {translation!r}")
    # msgfmt wants the same line feeds at both ends, and programs count on the spaces.
    return source[: len(source) - len(source.lstrip())] + translation + source[len(source.rstrip()) :]


def _new_language(path: Path, declared: Sequence[str], languages: Sequence[str]) -> str:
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


def _po_gaps(file: PoFile, languages: Sequence[str]) -> tuple[dict[str, str], list[_Gap]]:
    """The header fields to set, and the gaps."""
    stated = parse_plurals(file.field("Plural-Forms"))
    declared, new = file.languages[1], _new_language(file.path, file.languages, languages)
    language = new or declared
    # The forms of a file that called itself English are English.
    plurals = plurals_of(language) if not stated or (new and known_tag(declared)) else stated
    if not languages[1]:
        warn(
            f"The model does not name its target language, so {file.path} keeps its own "
            f"({declared or 'none'}) and its plural forms. To set them, give --target-lang."
        )
    fields = {"Language": new.replace("-", "_"), "Plural-Forms": plurals.header if plurals else ""}
    gaps = [gap for message in file.messages if (gap := _po_gap(file, message, plurals))]
    return {name: value for name, value in fields.items() if value}, gaps


def _po_gap(file: PoFile, message: Message, plurals: Plurals | None) -> _Gap | None:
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
    return _Gap(message.line, [sources[form] for form in missing], fill, shared) if missing else None


def _source_of_form(message: Message, plurals: Plurals, form: int) -> str:
    singular, plural = message.sources
    if plurals.picks[1] != form or plurals.picks[5] == form:
        return plural
    # `One file` will not do for a form that is also used for 0 or 21.
    is_alike = same_placeholders(singular, plural) and not broken_format(plural, singular, message.flags)
    return singular if is_alike or plurals.picks.count(form) == 1 else plural


def _xliff_gaps(file: XliffFile, languages: Sequence[str]) -> Iterator[_Gap]:
    def fill(segment: Segment, translations: list[str], needs_review: bool) -> None:
        segment.translate(translations[0], needs_review)

    for part in file.parts:
        declared = file.languages(part)
        if new := _new_language(file.path, declared, languages):
            file.set_target_language(part, new)
        elif file.is_version_2 and not declared[1]:
            raise InputError(f"{file.path} must name its target language. Give --target-lang.")
        for segment in file.segments(part):
            if segment.is_untranslated and not segment.source.is_blank:
                yield _Gap(segment.line, [segment.source.text], partial(fill, segment))
