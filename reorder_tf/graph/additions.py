"""What an export holds beside its networks. None of it needs training."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import re2

from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.word_table import WordPair

TextPair = tuple[str, str]
ApprovedPair = TextPair | tuple[str, str, str]  # The fields of a `Unit`.


class Unit(NamedTuple):
    """A translation unit of the memory."""

    source: str
    target: str
    context: str = ""


class Additions(NamedTuple):
    trained: Iterable[ApprovedPair] = ()  # The training pairs to remember, which are read several times.
    corrections: Sequence[Sequence[ApprovedPair]] = ()  # Each list wins over those before it.
    glossary: Sequence[TextPair] = ()
    protect: Sequence[str] = ()  # Patterns of further spans.
    corpus: Sequence[WordPair] = ()  # What the check of each translation learns from.
    near_matches: bool = False  # Whether the search follows the memory's pairs, which are then readable.
    dictionary: Sequence[TextPair] = ()  # One for each sense of a word.
    lexicon: Lexicon | None = None  # Without one, there is no check.


NO_ADDITIONS = Additions()


def check_pattern(pattern: str) -> str:
    """Raises ValueError for a pattern that the graph could not protect text with."""
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise ValueError(f"{pattern!r} is not a pattern that RE2 reads ({reason})") from error
    if compiled.search("") or any(not found[0] for found in compiled.finditer("a B, 1.")):
        raise ValueError(f"{pattern!r} matches empty text")
    return pattern
