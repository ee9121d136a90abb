"""The protocol of every format that can be translated: it offers gaps, and checks its own output."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from reorder_tf.formats.resources.drafts import Draft

Warn = Callable[[str], None]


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

    Each reason completes the words "left untranslated, because".
    """

    content: bytes
    # By a gap's place among the gaps, the reason why the format has taken its translation out again.
    failed: Mapping[int, str] = {}
    left: Sequence[tuple[int, str]] = ()  # The line and the reason, for words that were never a gap.
    kept: Mapping[str, int] = {}  # How many texts each named rule kept as they are.
    drafts: Sequence[Draft] = ()  # Further rows for the table beside the file.


class Document(Protocol):
    """A file that has been read. Bad input raises InputError."""

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterable[Gap]:
        """What needs translating. Either language may be empty. `warn` is for the file as a whole."""

    def saved(self) -> Saved:
        """Writes the file with the gaps that were filled, and reads it again."""
