"""What a format must offer to be filled."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

Warn = Callable[[str], None]


class Gap(NamedTuple):
    """`fill` takes a translation of each source, and whether to mark them. It raises ValueError to refuse.

    `revise` may first change the translations to suit the format, and may voice a doubt. Either marks them.
    A source that `is_message` is a program's: it may be an ICU message, or have an accelerator. One that
    `is_key` is no text, so only the memory can fill it.
    """

    line: int
    sources: list[str]
    fill: Callable[[list[str], bool], None]
    always_marked: bool = False
    context: str = ""
    is_message: bool = False
    revise: Callable[[list[str], Warn], list[str]] | None = None
    is_key: bool = False


class Document(Protocol):
    """A file that has been read. Bad input raises InputError."""

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterable[Gap]:
        """What wants translating. Either language may be empty. `warn` is for the file as a whole."""

    def saved(self) -> bytes:
        """The file, with the gaps that were filled."""
