"""The gaps of a PO file, the notes that its drafts get, and how it follows a new template."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry, is_stub, keys_among
from reorder_tf.formats.catalogues.format_strings import broken_format, formats_in, java_quoted
from reorder_tf.formats.catalogues.po import Message, PoFile, entries_of
from reorder_tf.formats.filling.document import (
    Difference,
    Gap,
    Outcome,
    Saved,
    Warn,
    encoding_of_existing,
    read_back,
)
from reorder_tf.formats.filling.languages import new_language
from reorder_tf.formats.messages.plurals import Plurals, parse_plurals, plurals_of
from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.formats.resources.drafts import APPROVED, DRAFT, UNTRANSLATED
from reorder_tf.formats.resources.provenance import digest
from reorder_tf.text.languages import fit, known_tag

_NOTE = "# reorder-tf: "  # A translator's comment, which editors show and msgmerge keeps.
_COMMENT_WIDTH = 76  # pybabel wraps a longer comment, whose further lines then lack our prefix.


class PoDocument:
    """With `existing`, it is that translation, and `path` is the template that it must follow."""

    def __init__(self, path: Path, encoding: str, existing: Path | None = None) -> None:
        self._file = PoFile(existing or path, encoding_of_existing(existing, encoding))
        self._is_update = bool(existing)
        self._kept: Counter[str] = Counter()
        self._replaced: dict[Message, list[str]] = {}  # The translations that an entry had before.
        self._outdated: list[Message] = []  # Entries that gave way to ones with another plural.
        self.changes: Counter[Difference] = Counter()
        _refuse_repeats(self._file)
        if existing and not existing.samefile(path):
            self._follow(PoFile(path, encoding))

    def approved(self) -> Iterator[Entry]:
        """Obsolete entries count. So does a fuzzy one, for the source that its `#|` lines show."""
        file = self._file
        obsolete = (file.revived(entry) for entry in file.entries if isinstance(entry, str))
        entries = entries_of(file, [*filter(None, obsolete), *self._outdated, *file.messages])
        yield from (entry for entry in entries if not entry.needs_review)
        stale = (one for one in file.messages if one.is_fuzzy and one.previous and not _noted_status(one))
        yield from entries_of(file, (replace(one, sources=[one.previous]) for one in stale))

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        file, messages = self._file, self._file.messages
        translated = [one for one in messages if set(_translations(one)) - {"", *one.sources}]
        is_translated = not all(message.is_fuzzy for message in translated)
        new = new_language(file.path, file.languages, languages, warn, is_translated)
        plurals = self._plurals(new, has_forms=any(message.sources[1:] for message in translated))
        fields = {
            "Language": new.replace("-", "_"),
            "Plural-Forms": plurals.header if plurals else "",
            "Content-Type": "text/plain; charset=UTF-8",
        }
        file.set_fields({name: value for name, value in fields.items() if value})
        keys = keys_among((message.sources[0] for message in messages), file.path, warn)
        for message in messages:
            if gap := self._gap(message, plurals):
                yield gap._replace(is_key=message.sources[0] in keys)
                continue
            self._kept["marked for review" if message.is_fuzzy else "already translated"] += 1
            if not message.is_fuzzy and (name := _format_broken_by(message)):
                warn(f"{file.path}: the approved translation of {message.key[1]!r} breaks its {name}-format.")
            if not message.is_fuzzy and _remove_notes(message):
                message.set_previous("")
                self.changes[Difference.APPROVED] += 1

    def saved(self) -> Saved:
        def contents(file: PoFile) -> list[object]:
            return [(message.key, message.translations, message.flags) for message in file.messages]

        path, text = self._file.path, self._file.text()
        read_back(path, lambda: contents(PoFile(path, text=text)) == contents(self._file))
        return Saved(text.encode(), kept=self._kept)

    def _follow(self, template: PoFile) -> None:
        """Adds the template's new entries, each after its neighbour there, and makes the others obsolete."""
        _refuse_repeats(template)
        file = self._file
        present = {message.key: message for message in file.messages}
        obsolete = {entry: file.revived(entry) for entry in file.entries if isinstance(entry, str)}
        earlier = {message.key: message for message in obsolete.values() if message} | present
        is_translated = fit(file.languages[1], template.languages[1]) is not None
        # What comes after each entry that stays, itself included. The first list follows the header.
        groups: dict[Message | None, list[Message]] = {None: (group := [])}
        for wanted in template.messages:
            message = self._entry_for(wanted, earlier.get(wanted.key), is_translated)
            if message is present.get(wanted.key):
                group = groups[message] = []
            else:
                message.space = "\n\n"
                self.changes[Difference.NEW] += any(message.translations)  # A blank one counts as a gap.
            group.append(message)
        keys = {message.key for message in template.messages}
        gone = [message for key, message in present.items() if key not in keys]
        revived = keys - present.keys()
        self.changes[Difference.REMOVED] += len(gone)
        file.set_entries(
            [
                *(message for start in (None, *present.values()) for message in groups.get(start, ())),
                *(message.as_obsolete() for message in gone if any(message.translations)),
                *(entry for entry, message in obsolete.items() if not (message and message.key in revived)),
            ]
        )

    def _entry_for(self, wanted: Message, old: Message | None, is_translated: bool) -> Message:
        """`wanted` is the template's entry, whose translation counts only if that `is_translated`."""
        if old and old.sources == wanted.sources:
            old.line = wanted.line
            return old
        if old:  # Only its plural has changed. gettext allows no obsolete entry with the same msgid.
            wanted.add_comments(f"# was: {_one_line(text)}" for text in old.translations if text)
            self._outdated.append(old)
        if not is_translated:
            wanted.translate([""] * len(wanted.translations))
            wanted.set_fuzzy(False)
        return wanted

    def _plurals(self, new: str, has_forms: bool) -> Plurals | None:
        """Forms that are translated stay in their places, so the header that they follow stands."""
        header, declared = self._file.field("Plural-Forms"), self._file.languages[1]
        stated, usual = parse_plurals(header), plurals_of(new or declared)
        if has_forms and not stated and header and "INTEGER" not in header:
            raise InputError(
                f"{self._file.path}: its Plural-Forms does not work ({header}). Mend that header."
            )
        if stated and new and not has_forms:
            # A template's forms are those of its sources.
            if known_tag(declared):
                return usual
            if usual and set(stated.picks[2:]) == {stated.picks[0]} == {1}:
                return usual
        return stated or usual

    def _gap(self, message: Message, plurals: Plurals | None) -> Gap | None:
        sources, existing, formats = message.sources, _translations(message), formats_in(message.flags)
        if len(sources) > 1:
            plurals = self._checked(plurals, message)
            sources = [_source_of_form(message, plurals, form) for form in range(plurals.forms)]
            existing = [*existing, *[""] * plurals.forms][: plurals.forms]
            if len(existing) != len(message.translations):
                message.translate(existing)  # This stands if the gap cannot be filled.
        status = _noted_status(message)
        is_stale = self._is_update and message.is_fuzzy and any(existing) and status != DRAFT
        missing = [
            form for form, source in enumerate(sources) if source.strip() and (is_stale or not existing[form])
        ]
        if not missing:
            return None
        if status != UNTRANSLATED:  # Else we have tried it before.
            self.changes[Difference.STALE if is_stale else Difference.NEW] += 1
        # One translation of the plural cannot be right for several forms.
        is_shared = any(sources.count(sources[form]) > 1 for form in missing)

        def revise(translations: list[str], _: Warn) -> list[str]:
            ended = [_with_line_feeds_of(message.sources[0], translation) for translation in translations]
            return [java_quoted(sources[-1], one) for one in ended] if "java" in formats else ended

        def fill(translations: list[str], needs_review: bool) -> None:
            filled = dict(zip(missing, translations, strict=True))
            for form, translation in filled.items():
                may_omit = bool(message.sources[1:] and plurals and plurals.may_omit(form))
                if name := broken_format(message.sources[-1], translation, formats, may_omit):
                    raise ValueError(f"{translation!r} would break its {name}-format")
            if is_stale:
                self._replaced[message] = existing
            message.translate([filled.get(form, old) for form, old in enumerate(existing)])
            message.set_fuzzy(needs_review)

        return Gap(
            message.line,
            [sources[form] for form in missing],
            fill,
            always_marked=is_shared or (message.is_fuzzy and not is_stale),
            context=message.context or "",
            is_message=True,
            revise=revise,
            note=partial(self._note, message),
        )

    def _checked(self, plurals: Plurals | None, message: Message) -> Plurals:
        where = f"{self._file.path}, line {message.line}"
        if not plurals:
            raise InputError(
                f"{where}: this entry has a plural, and the target's plural forms are not known. "
                "Set Language and Plural-Forms in the header.",
                flags="Or name the language with --target-lang.",
            )
        if any(message.translations[plurals.forms :]):
            raise InputError(
                f"{where}: this entry has {len(message.translations)} translations, but the "
                f"language has {plurals.forms} plural form(s). Mend it, or the header's Plural-Forms."
            )
        return plurals

    def _note(self, message: Message, outcome: Outcome) -> None:
        _remove_notes(message)
        replaced = dict.fromkeys(self._replaced.get(message, ()))
        notes = [f"was: {old}" for old in replaced if old and old not in message.translations]
        if outcome.previous or outcome.status == APPROVED:
            message.set_previous(outcome.previous)
        if outcome.status == APPROVED:
            # Our notes go once an entry is approved, but nobody has seen this text go. So it is no note.
            message.add_comments(f"# {_one_line(note)}" for note in notes)
            return
        is_rated = outcome.status == DRAFT and outcome.confidence is not None
        confidence = f", confidence {outcome.confidence:.2f}" if is_rated else ""
        notes += [part for warning in outcome.warnings for part in warning.split("; ")]
        notes += [f"{outcome.status}{confidence} {_stamp(message)}"]
        message.add_comments(_NOTE + _one_line(note) for note in notes)


def _refuse_repeats(file: PoFile) -> None:
    firsts: dict[tuple[str | None, str], Message] = {}
    for message in file.messages:
        if (first := firsts.setdefault(message.key, message)) is not message:
            raise InputError(
                f"{file.path}, line {message.line}: this entry repeats that of line {first.line}, which "
                "msgfmt refuses. Merge them with msguniq."
            )


def _format_broken_by(message: Message) -> str | None:
    """msgfmt refuses such an entry, but it is not ours to change."""
    source, formats, is_plural = message.sources[-1], formats_in(message.flags), len(message.sources) > 1
    names = (broken_format(source, text, formats, is_plural) for text in message.translations if text)
    return next(filter(None, names), None)


def _translations(message: Message) -> list[str]:
    return ["" if is_stub(message.sources[0], text) else text for text in message.translations]


def _stamp(message: Message) -> str:
    """msgmerge copies comments to entries with a similar source, so our last note names its entry."""
    return f"[{digest(repr([message.context, *message.sources]))[:6]}]"


def _noted_status(message: Message) -> str:
    """What our notes say that we did with this very entry, or nothing."""
    notes = [line.removeprefix(_NOTE).rstrip() for line in message.comments if line.startswith(_NOTE)]
    return re.split("[, ]", notes[-1])[0] if notes and notes[-1].endswith(_stamp(message)) else ""


def _remove_notes(message: Message) -> bool:
    """Returns whether it had any."""
    lines = message.comments
    notes = {place for place, line in enumerate(lines) if line.startswith(_NOTE)}
    for place in range(min(notes, default=0) + 1, max(notes, default=0)):
        first_word = "".join(lines[place][1:].split()[:1])
        if place - 1 in notes and len(lines[place - 1]) + len(first_word) > _COMMENT_WIDTH:
            notes.add(place)
    message.comments = [line for place, line in enumerate(lines) if place not in notes]
    return bool(notes)


def _one_line(note: str) -> str:
    return note.replace("\n", r"\n").replace("\r", r"\r")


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
