"""The gaps of an app's resource file in one language, and how its translation follows it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.filling.document import (
    Difference,
    Gap,
    Outcome,
    Saved,
    Warn,
    encoding_of_existing,
    read_back,
)
from reorder_tf.formats.filling.languages import WrongLanguage, check_source, new_language
from reorder_tf.formats.resources.drafts import APPROVED, OUTDATED, UNTRANSLATED, Draft, read_drafts
from reorder_tf.formats.resources.files import open_resource
from reorder_tf.formats.resources.naming import language_of_resource
from reorder_tf.formats.resources.provenance import MadeFrom, digest, read_provenance
from reorder_tf.formats.resources.texts import (
    WORDLESS,
    Key,
    Texts,
    has_words,
    is_filled,
    origins,
    unlike_arrays,
)
from reorder_tf.text.languages import fit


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
        self.changes: Counter[Difference] = Counter()

    def leave_out_held(self, translation: Path) -> None:
        """Leaves out the texts that are translated in another file beside the `translation`."""
        held = self._source.held_beside(translation) & self._source.texts.keys()
        self._kept["translated in another file"] = len(held)
        self._source.texts = {key: text for key, text in self._source.texts.items() if key not in held}
        if not self._existing:
            self._target.texts = self._source.texts
            self._target.drop_untranslatable()

    def approved(self) -> list[Entry]:
        """Each with the source that it was made from. They are known once the gaps have been listed."""
        return self._approved

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        sources = self._source.texts
        wanted = origins(sources, self._target_language(languages, warn), self._done)
        if not any(has_words(source.text) for source in sources.values()):
            warn(f"{self._path} holds no text to translate.")
        if unmatched := unlike_arrays(sources, self._done):
            warn(f"{self._existing}: arrays of another length are left alone ({min(map(str, unmatched))}).")
        for key, origin in wanted.items():
            if key not in unmatched and is_filled(key, self._done):
                self._provenance.setdefault(str(key), MadeFrom(sources[origin].text))
        self._approved = list(self._approved_entries())
        for key, origin in wanted.items():
            if key in unmatched:
                self._kept["in an array of another length"] += 1
            elif gap := self._gap(key, origin):
                yield gap

    def saved(self) -> Saved:
        def is_as_meant() -> bool:
            found = {key: one.text for key, one in open_resource(self._path, "utf-8", content).texts.items()}
            expected = found.keys() | self._source.texts.keys()  # Its other strings may now count as notes.
            untouched = {key: one.text for key, one in self._target.texts.items() if key in expected}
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
        """None if the text stays, or if it can be written without a model."""
        name, (line, source) = str(key), self._source.texts[origin]
        row, known = self._rows.get(name), self._provenance.get(name, MadeFrom(source))
        old = self._done[key].text if is_filled(key, self._done) else ""
        is_ours = old in ("", known.source) or digest(old) == known.written
        is_changed = bool(old) and known.source != source
        correction = row.target if row and row.is_approved and row.source == source else ""
        if row and correction not in ("", old) and (is_ours or old == row.old_target):
            self._correct(key, origin, correction)
            return None
        has_failed = row and (row.source, row.target, row.status) == (source, old or source, UNTRANSLATED)
        if old and not (is_changed or has_failed):
            self._kept["marked for review" if row and not row.is_approved else "already translated"] += 1
            return None
        if is_ours:
            # The source stands in until the gap is filled, since an app may crash on a missing text.
            with suppress(ValueError):  # Filling it fails likewise, and is reported.
                self._put(key, origin, source)
        if is_ours and not has_words(source):
            self._kept[WORDLESS] += 1
            self._rows.pop(name, None)
            if key in self._written and (key not in self._done or self._done[key].text != source):
                self.changes[Difference.NEW] += 1
            return None
        if not has_failed:
            self.changes[Difference.CHANGED if is_changed else Difference.NEW] += 1
        draft = Draft(key.context(source), source, source)
        if is_changed:  # A reviewer may have approved a correction in the table alone.
            earlier = row.target if row and row.is_approved else old
            draft = draft._replace(old_source=known.source, old_target=earlier)

        def revise(translations: list[str], warn: Warn) -> list[str]:
            if not is_ours and translations != [old]:
                warn(f"the source of {name!r} has changed, but a person wrote its translation, so that stays")
            return [self._source.fitted(translations[0], origin)]

        def fill(translations: list[str], needs_review: bool) -> None:
            if is_ours:
                self._put(key, origin, translations[0])

        note = partial(self._note, name, draft, is_ours)
        return Gap(line, [source], fill, context=draft.context, is_message=True, revise=revise, note=note)

    def _put(self, key: Key, origin: Key, text: str) -> None:
        self._target.put(key, text, self._source, origin)
        self._written[key] = text
        self._provenance[str(key)] = MadeFrom(self._source.texts[origin].text, digest(text))

    def _correct(self, key: Key, origin: Key, correction: str) -> None:
        """Writes what a reviewer has approved in the table."""
        try:
            self._put(key, origin, correction)
        except ValueError as error:
            raise InputError(f"The drafts of {self._existing}: {error}. Mend the row of {key}.") from None
        self.changes[Difference.CORRECTED] += 1

    def _note(self, name: str, draft: Draft, is_written: bool, outcome: Outcome) -> None:
        """Enters the outcome in the table."""
        if not is_written:
            self._provenance[name] = MadeFrom(draft.source)
        if outcome.status != APPROVED:
            self._rows[name] = draft._replace(
                target=(outcome.translations or [draft.source])[0],
                status=outcome.status if is_written else OUTDATED,
                warnings="; ".join(outcome.warnings),
                old_source=draft.old_source or outcome.previous,
            )
        elif name in self._rows and not self._rows[name].is_approved:
            del self._rows[name]


def _provenance_of(row: Draft) -> MadeFrom:
    return MadeFrom(row.source, "" if row.status == OUTDATED or row.is_approved else digest(row.target))
