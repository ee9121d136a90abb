"""The protocol of every format that can be translated: it offers gaps, and checks its own output."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.lines import read_text
from reorder_tf.formats.resources.drafts import Draft
from reorder_tf.formats.resources.provenance import MadeFrom

Warn = Callable[[str], None]
LEFT_BECAUSE = "left untranslated, because"


class Difference(StrEnum):
    """A way in which an existing translation differs from what its source asks for."""

    NEW = "new"
    CHANGED = "with a changed source"
    STALE = "fuzzy and stale"
    REMOVED = "gone from the source"
    RENUMBERED = "with another id"
    CORRECTED = "corrected in the table of drafts"
    APPROVED = "approved since we left notes"  # This alone does not put a file behind.


class Outcome(NamedTuple):
    """What became of a gap. `status` is one of those in drafts.py.

    `previous` is the source of an earlier translation that the draft was made from, if there is one.
    """

    status: str
    translations: Sequence[str] = ()
    warnings: Sequence[str] = ()
    confidence: float | None = None
    previous: str = ""


class Gap(NamedTuple):
    """A place in a file that needs a translation of each of its `sources`."""

    line: int
    sources: list[str]
    # Takes the translations, and whether they need review. It raises ValueError to refuse them.
    fill: Callable[[list[str], bool], None]
    always_marked: bool = False
    context: str = ""
    is_message: bool = False  # A program's text, which may be an ICU message or have an accelerator.
    # Fits the translations to the format, and may warn of them. A change or a warning makes them drafts.
    revise: Callable[[list[str], Warn], list[str]] | None = None
    is_key: bool = False  # Its source is a name such as `page.save`, so only the memory can fill it.
    # Records the outcome for a reviewer. Without it, a draft gets a row in the table beside the file.
    note: Callable[[Outcome], None] | None = None


class Saved(NamedTuple):
    """A translated file, and what its format found when it read that again and compared it with the input.

    Each reason completes the words of `LEFT_BECAUSE`.
    """

    content: bytes
    # By a gap's place among the gaps, the reason why the format has taken its translation out again.
    failed: Mapping[int, str] = {}
    left: Sequence[tuple[int, str]] = ()  # The line and the reason, for words that were never a gap.
    kept: Mapping[str, int] = {}  # How many texts each named rule kept as they are.
    drafts: Sequence[Draft] = ()  # Further rows for the table beside the file.
    provenance: Mapping[str, MadeFrom] = {}  # For a format that does not hold its sources.


class Document(Protocol):
    """A file that has been read. Bad input raises InputError."""

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterable[Gap]:
        """What needs translating. Either language may be empty. `warn` is for the file as a whole."""

    def saved(self) -> Saved:
        """Writes the file with the gaps that were filled, and reads it again."""


class Updatable(Document, Protocol):
    """A catalogue or a resource file, which can be opened with an existing translation to complete."""

    changes: Counter[Difference]  # It is complete once all the gaps have been listed.

    def approved(self) -> Iterable[Entry]:
        """The translations that people have approved. One that `needs_review` is good only as a model."""


def encoding_of_existing(existing: Path | None, encoding: str) -> str:
    """We write UTF-8, so an existing translation may be in that, whatever the `encoding` of its source."""
    with suppress(InputError):
        return "utf-8" if existing and encoding != "utf-8" and read_text(existing) else encoding
    return encoding


def read_back(path: Path, is_as_meant: Callable[[], bool]) -> None:
    """Raises InputError unless the check, which reads the translation of `path` again, passes."""
    with suppress(InputError):
        if is_as_meant():
            return
    raise InputError(
        f"The translation of {path} did not read back as it was written, so none was saved. "
        "This is a fault of reorder-tf: please report it, with that file."
    )
