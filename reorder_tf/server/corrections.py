"""The database of corrections: visitors' suggestions, and every change that the owner made.

No change is ever deleted or overwritten. What is approved follows from those that are not undone.
"""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from reorder_tf.runtime.storage import check_format, reading
from reorder_tf.server import limits
from reorder_tf.server.limits import Refusal

FORMAT = 2  # Format 1 had only the first table, and kept approvals in workbooks.
_TABLES = (
    """suggestions (id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT, source TEXT, target TEXT, time INTEGER,
        UNIQUE (model, source, target))""",
    """changes (id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT, action TEXT, time INTEGER,
        is_undone INTEGER DEFAULT 0)""",
    "decided (change INTEGER PRIMARY KEY, id INTEGER, model TEXT, source TEXT, target TEXT, time INTEGER)",
    """edits (change INTEGER, number INTEGER, source TEXT, target TEXT, context TEXT, replaces TEXT,
        PRIMARY KEY (change, number))""",
    "publications (model TEXT PRIMARY KEY, version INTEGER, digest TEXT)",
)
_EDITS_SHOWN = 5  # Of one change, in the history.


class Suggestion(NamedTuple):
    """What a visitor has sent."""

    id: int
    model: str
    source: str
    target: str
    time: int


class Approval(NamedTuple):
    """A pair for the memory."""

    source: str
    target: str
    context: str = ""


class Edit(NamedTuple):
    """A new translation of one source, or None to take its approval back."""

    source: str
    target: str | None
    context: str = ""
    replaces: str | None = None  # The approved translation that the owner saw, if there was one.


class HistoryStep(NamedTuple):
    """One step of the history, which is undone as a whole."""

    id: int
    action: str
    time: int
    is_undone: bool
    suggestion: Suggestion | None  # The one that it decided.
    edits: list[Edit]  # The first few.
    size: int  # The number of all its edits.


class Corrections:
    """Each method returns once its change is on the disk. Threads and processes may share a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / "suggestions.sqlite"
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._path.touch(0o600)
        with reading(self._path):
            try:
                with self._transaction() as database:
                    check_format(_first(database.execute("PRAGMA user_version")) or 1, FORMAT, self._path)
                    database.execute(f"PRAGMA user_version = {FORMAT}")
                    for table in _TABLES:
                        database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
            except sqlite3.DatabaseError as error:
                raise ValueError(error) from error

    def suggest(self, model: str, source: str, target: str) -> None:
        """Adds a suggestion, unless the same one waits already."""
        with self._transaction() as database:
            if _first(database.execute("SELECT count(*) FROM suggestions")) >= limits.MAX_SUGGESTIONS:
                raise Refusal(503, "Too many suggestions wait for review. Try again another day.")
            row = model, source, target, int(time.time())
            database.execute("INSERT OR IGNORE INTO suggestions VALUES (NULL, ?, ?, ?, ?)", row)

    def models(self) -> dict[str, int]:
        """Each model that has suggestions or changes, with the number of suggestions that wait."""
        with self._transaction() as database:
            changed = database.execute("SELECT DISTINCT model, 0 FROM changes").fetchall()
            return dict([*changed, *database.execute("SELECT model, count(*) FROM suggestions GROUP BY 1")])

    def waiting(self, model: str, most: int) -> list[Suggestion]:
        """The oldest."""
        query = "SELECT * FROM suggestions WHERE model = ? ORDER BY id LIMIT ?"
        with self._transaction() as database:
            return list(map(Suggestion._make, database.execute(query, [model, most])))

    def decide(self, model: str, suggestion: int, edit: Edit | None) -> int:
        """Approves a suggestion in the wording of `edit`, or else rejects it. Returns the change's id."""
        with self._transaction() as database:
            query = "DELETE FROM suggestions WHERE model = ? AND id = ? RETURNING *"
            if not (rows := database.execute(query, [model, suggestion]).fetchall()):
                raise Refusal(409, "This suggestion was already decided.")
            change = _record(database, model, "approved" if edit else "rejected", [edit] if edit else [])
            database.execute("INSERT INTO decided VALUES (?, ?, ?, ?, ?, ?)", [change, *rows[0]])
            return change

    def change(self, model: str, action: str, edits: Sequence[Edit]) -> int:
        """Makes all the `edits` or none. Returns the change's id."""
        with self._transaction() as database:
            return _record(database, model, action, edits)

    def undo(self, change: int) -> None:
        """Brings back the earlier wordings, unless they were changed since, and the decided suggestion."""
        with self._transaction() as database:
            query = "UPDATE changes SET is_undone = 1 WHERE id = ? AND NOT is_undone"
            if database.execute(query, [change]).rowcount and (suggestion := _decided(database, change)):
                database.execute("INSERT OR IGNORE INTO suggestions VALUES (?, ?, ?, ?, ?)", suggestion)

    def history(self, model: str, most: int) -> list[HistoryStep]:
        """The latest changes, newest first."""
        query = "SELECT id, action, time, is_undone FROM changes WHERE model = ? ORDER BY id DESC LIMIT ?"
        with self._transaction() as database:
            return [_change(database, *row) for row in database.execute(query, [model, most]).fetchall()]

    def wordings(self, model: str) -> dict[tuple[str, str], str]:
        """The approved translation of each source in each context, in the order of approval."""
        with self._transaction() as database:
            return _wordings(database, model)

    def approved(self, model: str) -> list[Approval]:
        """The same, as pairs."""
        return [
            Approval(source, target, context) for (source, context), target in self.wordings(model).items()
        ]

    def ever_approved(self, model: str) -> set[Approval]:
        """Also those that were replaced, taken back or undone."""
        query = """SELECT source, target, context FROM edits JOIN changes ON id = change
            WHERE model = ? AND target NOT NULL"""
        with self._transaction() as database:
            return set(map(Approval._make, database.execute(query, [model])))

    def note_publication(self, model: str, version: int, approved: Sequence[Approval]) -> None:
        """Records that this `version` of the model holds just these approvals."""
        with self._transaction() as database:
            database.execute(
                "REPLACE INTO publications VALUES (?, ?, ?)", [model, version, _digest(approved)]
            )

    def is_published(self, model: str, version: int) -> bool:
        """Whether the `version` being served has had all that is approved now, and nothing more."""
        approved = self.approved(model)
        with self._transaction() as database:
            query = "SELECT version, digest FROM publications WHERE model = ?"
            if row := database.execute(query, [model]).fetchone():
                return row[0] <= version and row[1] == _digest(approved)
        return not self.ever_approved(model)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database


def _record(database: sqlite3.Connection, model: str, action: str, edits: Sequence[Edit]) -> int:
    """Refuses an edit of a wording that the owner has not seen."""
    wordings = _wordings(database, model)
    query = "INSERT INTO changes (model, action, time) VALUES (?, ?, ?) RETURNING id"
    change = _first(database.execute(query, [model, action, int(time.time())]))
    for number, edit in enumerate(edits):
        if wordings.get((edit.source, edit.context)) != edit.replaces:
            raise Refusal(409, "The approved wording has changed meanwhile. Look at it, and decide again.")
        database.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?)", [change, number, *edit])
        _apply(wordings, edit)
    return change


def _wordings(database: sqlite3.Connection, model: str) -> dict[tuple[str, str], str]:
    query = """SELECT source, target, context FROM edits JOIN changes ON id = change
        WHERE model = ? AND NOT is_undone ORDER BY change, number"""
    wordings: dict[tuple[str, str], str] = {}
    for row in database.execute(query, [model]):
        _apply(wordings, Edit(*row))
    return wordings


def _apply(wordings: dict[tuple[str, str], str], edit: Edit) -> None:
    wordings.pop((edit.source, edit.context), None)
    if edit.target is not None:
        wordings[edit.source, edit.context] = edit.target


def _change(database: sqlite3.Connection, change: int, action: str, when: int, is_undone: int) -> HistoryStep:
    query = "SELECT source, target, context, replaces FROM edits WHERE change = ? ORDER BY number LIMIT ?"
    edits = list(map(Edit._make, database.execute(query, [change, _EDITS_SHOWN])))
    size = _first(database.execute("SELECT count(*) FROM edits WHERE change = ?", [change]))
    return HistoryStep(change, action, when, bool(is_undone), _decided(database, change), edits, size)


def _decided(database: sqlite3.Connection, change: int) -> Suggestion | None:
    row = database.execute("SELECT * FROM decided WHERE change = ?", [change]).fetchone()
    return row and Suggestion(*row[1:])


def _first(rows: sqlite3.Cursor) -> int:
    return rows.fetchall()[0][0]


def _digest(approved: Sequence[Approval]) -> str:
    return sha256(repr(sorted(map(tuple, approved))).encode()).hexdigest()
