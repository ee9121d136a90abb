"""One file's way from its source, and from its existing translation, to the files that are written."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast

from reorder_tf.errors import InputError
from reorder_tf.formats.filling.document import Change, Document, Gap, Updatable
from reorder_tf.formats.filling.fill import Report, account, translate_gaps
from reorder_tf.formats.filling.registry import require_format
from reorder_tf.formats.lines import open_bytes
from reorder_tf.formats.messages.search import Search
from reorder_tf.formats.resources.drafts import DRAFT, UNTRANSLATED, drafts_path, drafts_table, read_drafts
from reorder_tf.formats.resources.provenance import (
    Provenance,
    digest,
    pending_path,
    provenance_path,
    provenance_record,
    read_provenance,
)
from reorder_tf.runtime.stores.mirror import PARTIAL_PREFIX

_WHOLE = ""  # A document's one key in its record.


class Result(NamedTuple):
    """A translation, its table of drafts and its record of sources. An empty table or record is no file."""

    content: bytes
    table: bytes
    record: bytes


class Job:
    """Reads a source and its `existing` translation, if there is one, and tells what that lacks.

    `target` is the place of the translation. Nothing is written before `replace`.
    """

    def __init__(
        self, source: Path, existing: Path | None, target: Path, languages: Sequence[str], encoding: str
    ) -> None:
        self.source, self.target = source, target
        self.is_new, self.is_edited = existing is None, False
        self.has_texts = True
        self.report = Report()
        self.changes: Counter[Change] = Counter()
        self._format, self._languages, self._encoding = require_format(source), languages, encoding
        self._before = _contents(target)
        # Rows that a person has worked on outlive the translation that they were made for.
        rows = read_drafts(target).values() if self._format.is_whole or self.is_new else ()
        self._reviewed = [row for row in rows if row.status not in (DRAFT, UNTRANSLATED)]
        self.approved = [row.as_entry() for row in self._reviewed if row.is_approved]
        if self._format.is_whole:
            self._compare_with_record()
            return
        document = cast(Updatable, self._format.open(source, encoding, existing))
        self._opened = document, list(document.gaps(languages, self.report.warn))
        self.has_texts = bool(self._opened[1]) or self._format.kind == "catalogue"
        if existing:
            self.changes = document.changes
            self.approved += document.approved()

    @property
    def is_behind(self) -> bool:
        """Whether the translation is missing, or lacks something that its source has."""
        return self.is_new or bool(set(+self.changes) - {Change.APPROVED})

    def run(self, search: Search) -> Result:
        """Translates what is lacking, and fills in the `report`. A file that is not behind needs no model."""
        if self._format.is_whole:
            return self._run_whole(search)
        document, gaps = self._opened
        result = self._translated(document, gaps if self.is_behind else [], search)
        if self.is_behind or +self.changes or not self._before.content:
            return result
        return self._before._replace(record=result.record)  # Not even its encoding or layout changes.

    def replace(self, result: Result) -> None:
        """Writes in place what has changed.

        Each file is replaced in one step. The order lets the next run finish after a kill at any point: a
        draft never stands without its row, and the new record counts only with the new translation.
        """
        target, before = self.target, self._before
        if result == before and not self.is_new:
            return
        if _contents(target) != before:
            raise InputError(f"{target} was changed while it was translated, and stays. Repeat the command.")
        pending = pending_path(target, result.content)
        if result.table and result.table != before.table:
            _replace(drafts_path(target), result.table)
        if result.record:
            _replace(pending, result.record)
        if result.content != before.content or self.is_new:
            _replace(target, result.content)
        if not result.table and self._format.kind != "catalogue":
            drafts_path(target).unlink(missing_ok=True)
        if result.record:
            pending.replace(provenance_path(target))
            pending_path(target, before.content).unlink(missing_ok=True)

    def _compare_with_record(self) -> None:
        with open_bytes(self.source) as stream:
            self._digest = digest(stream.read())
        # A translation of which we have no record is taken to be a person's, and up to date.
        recorded = {} if self.is_new else read_provenance(self.target)
        self._known = recorded.get(_WHOLE, Provenance(self._digest))
        if self._known.source != self._digest:
            self.changes[Change.CHANGED] += 1
            self.is_edited = self._known.written != digest(self._before.content)

    def _run_whole(self, search: Search) -> Result:
        """A document is translated anew if its source has changed, unless a person has edited it."""
        result, known = self._before, self._known
        if self.is_behind and not self.is_edited:
            document = self._format.open(self.source, self._encoding)
            result = self._translated(
                document, list(document.gaps(self._languages, self.report.warn)), search
            )
            known = Provenance(self._digest, digest(result.content))
        return result._replace(record=provenance_record({_WHOLE: known}))

    def _translated(self, document: Document, gaps: Sequence[Gap], search: Search) -> Result:
        outcomes = translate_gaps(gaps, search, self._languages[1])
        saved = document.saved()
        account(saved, gaps, outcomes, self.report)
        reviewed = {row.key for row in self._reviewed}
        rows = [*self._reviewed, *(row for row in self.report.beside if row.key not in reviewed)]
        record = provenance_record(saved.provenance) if saved.provenance else b""
        return Result(saved.content, drafts_table(rows) if rows else b"", record)


def _contents(target: Path) -> Result:
    paths = target, drafts_path(target), provenance_path(target)
    return Result(*(path.read_bytes() if path.is_file() else b"" for path in paths))


def _replace(path: Path, content: bytes) -> None:
    """Keeps the file's permissions and any link to it. What a kill leaves behind, the next run overwrites."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{digest(path.name)}")
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
