"""The gaps of an app's resource files: those of one language, and Xcode's string catalogs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.filling.document import (
    Change,
    Gap,
    Outcome,
    Saved,
    Warn,
    encoding_of_existing,
    read_back,
)
from reorder_tf.formats.filling.languages import WrongLanguage, check_source, new_language
from reorder_tf.formats.messages.icu import is_icu
from reorder_tf.formats.placeholders import without_placeholders
from reorder_tf.formats.resources.drafts import APPROVED, OUTDATED, UNTRANSLATED, Draft, read_drafts
from reorder_tf.formats.resources.files import language_of_resource, open_resource
from reorder_tf.formats.resources.provenance import Provenance, digest, read_provenance
from reorder_tf.formats.resources.string_catalog import NEEDS_REVIEW, NEW, TRANSLATED, StringCatalog
from reorder_tf.formats.resources.texts import Key, Texts, origins, unlike_arrays
from reorder_tf.text.languages import EXACT, IMPLIED, choose, fit

_ADDRESS_OR_COLOUR = re.compile(r"[a-z]+://\S+|#(?:[0-9A-Fa-f]{3,4}){1,2}")
_WORDLESS = "without words"


class ResourceDocument:
    """A file in the source language. Its translation is a file of the same kind, with a table of drafts.

    With `existing`, the translation is that file, completed. A text there is replaced only if its source has
    changed and it is still as we wrote it.
    """

    def __init__(self, path: Path, encoding: str, existing: Path | None = None) -> None:
        self._path, self._existing, self._language = path, existing, ""
        self._source = open_resource(path, encoding)
        self._target = open_resource(existing or path, encoding_of_existing(existing, encoding))
        if not existing:
            self._target.drop_untranslatable()
        self._done: Texts = self._target.texts if existing else {}
        self._rows = read_drafts(existing) if existing else {}
        # A row tells what a draft was made from, also where there is no record.
        listed = {name: _provenance_of(row) for name, row in self._rows.items()}
        self._provenance = listed | (read_provenance(existing) if existing else {})
        self._approved: list[Entry] = []
        self._written: dict[Key, str] = {}
        self._kept = Counter(self._source.kept)
        self.changes: Counter[Change] = Counter()

    def approved(self) -> list[Entry]:
        """Each with the source that it was made from. They are known once the gaps have been listed."""
        return self._approved

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        sources = self._source.texts
        wanted = origins(sources, self._target_language(languages, warn), self._done)
        if not any(_has_words(source.text) for source in sources.values()):
            warn(f"{self._path} holds no text to translate.")
        if unmatched := unlike_arrays(sources, self._done):
            warn(f"{self._existing}: arrays of another length are left alone ({min(map(str, unmatched))}).")
        for key, origin in wanted.items():
            if key not in unmatched and _is_filled(key, self._done):
                self._provenance.setdefault(str(key), Provenance(sources[origin].text))
        self._approved = list(self._approved_entries())
        for key, origin in wanted.items():
            if key in unmatched:
                self._kept["in an array of another length"] += 1
            elif gap := self._gap(key, origin):
                yield gap

    def saved(self) -> Saved:
        def is_as_meant() -> bool:
            found = {key: one.text for key, one in open_resource(self._path, "utf-8", content).texts.items()}
            untouched = {key: one.text for key, one in self._target.texts.items() if key in found}
            return (untouched | self._written).items() <= found.items()

        content = self._target.saved(self._language)
        read_back(self._path, is_as_meant)
        names = set(map(str, [*self._done, *self._written]))
        provenance = {name: known for name, known in self._provenance.items() if name in names}
        return Saved(content, kept=self._kept, drafts=list(self._rows.values()), provenance=provenance)

    def _approved_entries(self) -> Iterator[Entry]:
        for key, (line, text) in self._done.items():
            known, row = self._provenance.get(str(key)), self._rows.get(str(key))
            if row and row.is_approved:
                yield row.as_entry()
            elif known and not row and text != known.source:
                yield Entry(line, ("", ""), known.source, text, context=key.context(known.source))

    def _target_language(self, languages: Sequence[str], warn: Warn) -> str:
        """Checks the languages of both files. Returns the translation's, which is empty if nothing tells."""
        written_in = self._source.language or language_of_resource(self._path)
        if fit(languages[1], written_in) is not None and fit(languages[0], written_in) is None:
            raise WrongLanguage(
                f"{self._path} is in {written_in} already. Translate the source language's file.",
                flags="To complete this one, give it as --output with --update, or as --existing.",
            )
        if self._existing and (stated := self._target.language or language_of_resource(self._existing)):
            self._language = new_language(self._existing, (written_in, stated), languages, warn, True)
            return stated
        check_source(self._path, written_in, languages[0], warn)
        if not languages[1] and self._source.language:
            raise InputError(
                f"{self._path} states its language, so its translation must too.", flags="Give --target-lang."
            )
        self._language = languages[1]
        return languages[1]

    def _gap(self, key: Key, origin: Key) -> Gap | None:
        name, (line, source) = str(key), self._source.texts[origin]
        row, known = self._rows.get(name), self._provenance.get(name, Provenance(source))
        old = self._done[key].text if _is_filled(key, self._done) else ""
        is_changed = bool(old) and known.source != source
        is_retry = row is not None and row[1:4] == (source, old or source, UNTRANSLATED)
        if old and not (is_changed or is_retry):
            self._kept["marked for review" if row and not row.is_approved else "already translated"] += 1
            return None
        is_theirs = is_changed and old != known.source and digest(old) != known.written
        # A reviewer may have approved a correction in the table alone.
        earlier = (known.source, row.target if row and row.is_approved else old) if is_changed else ("", "")

        def put(text: str) -> None:
            if not is_theirs:
                self._target.put(key, text, self._source, origin)
                self._written[key] = text
                self._provenance[name] = Provenance(source, digest(text))

        def revise(translations: list[str], warn: Warn) -> list[str]:
            if is_theirs and translations != [old]:
                warn(f"the source of {name!r} has changed, but a person wrote its translation, so that stays")
            return [self._source.fitted(translations[0], origin)]

        def note(outcome: Outcome) -> None:
            status = OUTDATED if is_theirs else outcome.status
            target, warnings = (outcome.translations or [source])[0], "; ".join(outcome.warnings)
            old_source, old_target = earlier if is_changed else (outcome.previous, "")
            if is_theirs:
                self._provenance[name] = Provenance(source)
            if outcome.status != APPROVED:
                self._rows[name] = Draft(
                    key.context(source), source, target, status, warnings, old_source, old_target
                )
            elif row and not row.is_approved:
                del self._rows[name]

        # The source stands in until the gap is filled, since an app may crash on a missing text.
        with suppress(ValueError):  # Filling it fails likewise, and is reported.
            put(source)
        if not (_has_words(source) or is_theirs):
            self._kept[_WORDLESS] += 1
            self._rows.pop(name, None)
            self.changes[Change.NEW] += key in self._written and (
                key not in self._done or source != self._done[key].text
            )
            return None
        self.changes[Change.CHANGED if is_changed else Change.NEW] += not is_retry
        return Gap(
            line,
            [source],
            lambda translations, _: put(translations[0]),
            context=key.context(source),
            is_message=True,
            revise=revise,
            note=note,
        )


class StringCatalogDocument:
    """A catalog holds all its languages. With `existing`, it is that one, with the sources of `path`."""

    def __init__(self, path: Path, encoding: str, existing: Path | None = None) -> None:
        self._catalog = StringCatalog(existing or path, encoding_of_existing(existing, encoding))
        self._entries = list(self._catalog.entries()) if existing else []
        self._language = ""
        self._written: dict[Key, str] = {}
        self._kept: Counter[str] = Counter()
        self.changes: Counter[Change] = Counter()
        if existing and not existing.samefile(path):
            changes = Change.NEW, Change.CHANGED, Change.REMOVED
            self.changes.update(
                dict(zip(changes, self._catalog.follow(StringCatalog(path, encoding)), strict=True))
            )

    def approved(self) -> Iterator[Entry]:
        """They are known once the gaps have been listed."""
        return (one for one in self._entries if one.languages[1] == self._language and not one.needs_review)

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        catalog = self._catalog
        if not languages[1]:
            raise InputError(
                f"{catalog.path} holds many languages, and the model does not say which it writes.",
                flags="Name the one to fill with --target-lang.",
            )
        if fit(languages[1], catalog.source_language) == EXACT:
            raise WrongLanguage(
                f"{catalog.path} is written in {catalog.source_language}, which is the model's target."
            )
        check_source(catalog.path, catalog.source_language, languages[0], warn)
        (place,) = choose(languages[1:], catalog.languages, [IMPLIED])
        self._language = languages[1] if place is None else catalog.languages[place]
        done = catalog.translations(self._language)
        begun, shapes = {key.steps[0] for key in done}, {key.steps for key in done}
        for key, origin in origins(catalog.sources, self._language, done).items():
            # A translator may have varied an entry in another way than its source.
            if _is_filled(key, done) or (key.steps[0] in begun and key.steps not in shapes):
                self._kept["already translated"] += 1
            elif _is_filled(origin, catalog.sources) and (gap := self._gap(key, origin)):
                yield gap

    def saved(self) -> Saved:
        def is_as_meant() -> bool:
            found = StringCatalog(self._catalog.path, "utf-8", content)
            texts = found.translations(self._language)  # A source that stands in reads as blank.
            has_all = all(
                key in texts and texts[key].text in (text, "") for key, text in self._written.items()
            )
            return has_all and found.sources.keys() == self._catalog.sources.keys()

        content = self._catalog.saved()
        read_back(self._catalog.path, is_as_meant)
        return Saved(content, kept=self._kept)

    def _gap(self, key: Key, origin: Key) -> Gap | None:
        line, source = self._catalog.sources[origin]

        def put(text: str, state: str) -> None:
            self._catalog.put(key, self._language, text, state)
            self._written[key] = text

        def fill(translations: list[str], needs_review: bool) -> None:
            put(translations[0], NEEDS_REVIEW if needs_review else TRANSLATED)

        self.changes[Change.NEW] += 1
        with suppress(ValueError):  # Filling it fails likewise, and is reported.
            put(source, NEW if _has_words(source) else TRANSLATED)
        if not _has_words(source):
            self._kept[_WORDLESS] += 1
            return None
        return Gap(line, [source], fill, context=key.context(source), is_message=True, note=lambda _: None)


def _provenance_of(row: Draft) -> Provenance:
    return Provenance(row.source, "" if row.status == OUTDATED or row.is_approved else digest(row.target))


def _has_words(text: str) -> bool:
    has_letters = is_icu(text) or any(map(str.isalpha, without_placeholders(text)))
    return has_letters and not _ADDRESS_OR_COLOUR.fullmatch(text)


def _is_filled(key: Key, texts: Texts) -> bool:
    return key in texts and bool(texts[key].text.strip())
