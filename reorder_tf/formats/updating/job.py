"""One file's way from its source, and from its existing translation, to the files that are written."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.filling.document import Difference, Document, Gap, Updatable
from reorder_tf.formats.filling.fill import Report, account, translate_gaps
from reorder_tf.formats.filling.registry import require_format
from reorder_tf.formats.filling.resources import ResourceDocument
from reorder_tf.formats.lines import open_bytes
from reorder_tf.formats.messages.search import Search
from reorder_tf.formats.resources.drafts import DRAFT, UNTRANSLATED, drafts_table, read_drafts
from reorder_tf.formats.resources.provenance import MadeFrom, digest, provenance_record, read_provenance
from reorder_tf.formats.updating.saving import TranslationFiles, read_files

_WHOLE = ""  # A document's one key in its record.


class Job(ABC):
    """Reads a source and its `existing` translation, if there is one, and tells what that lacks.

    `target` is the place of the translation, and `before` is what stands there. A job writes nothing.
    """

    is_edited = False  # Its source has changed, but a person has edited the translation, so that stays.
    has_texts = True

    def __init__(
        self, source: Path, existing: Path | None, target: Path, languages: Sequence[str], encoding: str
    ) -> None:
        self.source, self.target, self.before = source, target, read_files(target)
        self.is_new = existing is None
        self.report = Report()
        self.changes: Counter[Difference] = Counter()
        self._format, self._languages, self._encoding = require_format(source), languages, encoding
        # Rows that a person has worked on outlive the translation that they were made for.
        rows = read_drafts(target).values() if self._format.is_whole or self.is_new else ()
        self._reviewed = [row for row in rows if row.status not in (DRAFT, UNTRANSLATED)]
        self.approved: list[Entry] = [row.as_entry() for row in self._reviewed if row.is_approved]
        self._compare(existing)

    @property
    def lacks(self) -> dict[Difference, int]:
        """The `changes` that put the translation behind its source."""
        return {kind: count for kind, count in self.changes.items() if count and kind != Difference.APPROVED}

    @property
    def is_behind(self) -> bool:
        """Whether the translation is missing, or lacks something that its source has."""
        return self.is_new or bool(self.lacks)

    @abstractmethod
    def run(self, search: Search) -> TranslationFiles:
        """Translates what is lacking, and fills in the `report`. A file that is not behind needs no model."""

    @abstractmethod
    def _compare(self, existing: Path | None) -> None:
        """Finds the `changes`."""

    def _translated(self, document: Document, gaps: Sequence[Gap], search: Search) -> TranslationFiles:
        outcomes = translate_gaps(gaps, search, self._languages[1])
        saved = document.saved()
        account(saved, gaps, outcomes, self.report)
        reviewed = {row.key for row in self._reviewed}
        rows = [*self._reviewed, *(row for row in self.report.beside if row.key not in reviewed)]
        record = provenance_record(saved.provenance) if saved.provenance else b""
        return TranslationFiles(saved.content, drafts_table(rows) if rows else b"", record)


def open_job(
    source: Path, existing: Path | None, target: Path, languages: Sequence[str], encoding: str = "utf-8"
) -> Job:
    """The job for the source's format."""
    kind = _DocumentJob if require_format(source).is_whole else _KeyedJob
    return kind(source, existing, target, languages, encoding)


class _KeyedJob(Job):
    """A catalogue or a resource file is compared with its source text by text."""

    def run(self, search: Search) -> TranslationFiles:
        files = self._translated(self._document, self._gaps if self.is_behind else [], search)
        if self.is_behind or +self.changes or not self.before.content:
            return files
        return self.before._replace(record=files.record)  # Not even its encoding or layout changes.

    def _compare(self, existing: Path | None) -> None:
        self._document = cast(Updatable, self._format.open(self.source, self._encoding, existing))
        if isinstance(self._document, ResourceDocument):
            self._document.leave_out_held(self.target)
        self._gaps = list(self._document.gaps(self._languages, self.report.warn))
        self.has_texts = bool(self._gaps) or self._format.kind == "catalogue"
        if existing:
            self.changes = self._document.changes
            self.approved += self._document.approved()


class _DocumentJob(Job):
    """A document is translated anew if its source has changed, unless a person has edited it."""

    def run(self, search: Search) -> TranslationFiles:
        files, known = self.before, self._known
        if self.is_behind and not self.is_edited:
            document = self._format.open(self.source, self._encoding)
            files = self._translated(document, list(document.gaps(self._languages, self.report.warn)), search)
            known = MadeFrom(self._digest, digest(files.content))
        return files._replace(record=provenance_record({_WHOLE: known}))

    def _compare(self, existing: Path | None) -> None:
        with open_bytes(self.source) as stream:
            self._digest = digest(stream.read())
        # A translation of which we have no record is taken to be a person's, and up to date.
        recorded = read_provenance(existing) if existing else {}
        self._known = recorded.get(_WHOLE, MadeFrom(self._digest))
        if self._known.source != self._digest:
            self.changes[Difference.CHANGED] += 1
            self.is_edited = self._known.written != digest(self.before.content)
