"""What all documents do: write their translation, read it again, and account for every run of words."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from reorder_tf.formats.documents.passage import Part, Passage, leaves, passages_among, sources
from reorder_tf.formats.documents.pieces import Kind, Piece, has_letters, quoted

# Each attempt reads the whole document, so there are only a few, whatever its size.
_CAREFUL_ATTEMPTS, _ATTEMPTS = 4, 6


class Expected(NamedTuple):
    """What we must find of a paragraph or a cue when we read the output again, and the passages in it."""

    shape: Hashable
    passages: Sequence[Passage] = ()


class Prose(ABC):
    """A document that has been read. One that cannot be read raises Damage."""

    byte_order_mark = b""

    def __init__(self, parts: list[Part]) -> None:
        self._parts = parts
        self.passages = list(passages_among(parts))

    def saved(self, language: str) -> bytes:
        """Writes the document, and takes out each translation that does not read back as it was meant.

        `language` is that of the translations, or empty.
        """
        attempt = 0
        while True:
            content, blocks = self._write(language)
            translated, expected = _translated(self.passages), Counter(block.shape for block in blocks)
            if not translated or expected == (found := Counter(self._read_again(content))):
                return self.byte_order_mark + content
            attempt += 1
            suspects = _suspects(blocks, expected - found, attempt <= _CAREFUL_ATTEMPTS)
            for passage in suspects if suspects and attempt <= _ATTEMPTS else translated:
                passage.restore()

    def account(self) -> tuple[Counter[str], list[tuple[int, str]]]:
        """The words that we do not offer for translation.

        Returns how many runs of them each rule keeps, and the line and the reason for all the others.
        """
        kept: Counter[str] = Counter()
        left = [(passage.line, passage.doubt) for passage in self.passages if passage.doubt]
        for piece in leaves(self._parts):
            if piece.kind is Kind.TEXT or not has_letters(piece.text):
                continue
            if piece.rule and not piece.doubt:
                kept[piece.rule] += 1
            else:
                unknown = f"{quoted(piece.text)} is in markup that we do not know"
                left.append((piece.line, piece.doubt or unknown))
        return kept, sorted(left)

    @abstractmethod
    def _write(self, language: str) -> tuple[bytes, list[Expected]]:
        """The file, and the blocks that it should have: the input's markup, around the new words."""

    @abstractmethod
    def _read_again(self, content: bytes) -> Iterable[Hashable]:
        """The shapes of the blocks that this file really has."""


def _suspects(blocks: Sequence[Expected], missing: Counter[Hashable], is_careful: bool) -> list[Passage]:
    """One passage can spoil all the blocks after it, so a careful attempt blames only the first of a row."""
    suspects: list[Passage] = []
    before: list[Passage] = []  # Those of the last sound block that has any.
    nearest: list[Passage] = []
    for is_wrong, row in groupby(blocks, lambda block: block.shape in missing):
        groups = [group for block in row if (group := _translated(block.passages))]
        if is_wrong:
            suspects += [passage for group in (groups[:1] if is_careful else groups) for passage in group]
            nearest += before
        elif groups:
            before = groups[-1]
    return suspects or nearest


def _translated(passages: Iterable[Passage]) -> list[Passage]:
    return [passage for passage in passages if passage.is_translated]


class Language(str):
    """The value of a `lang` attribute, in the source of a tag whose text is translated."""


def text_of(parts: Iterable[Part | str], language: str = "") -> str:
    """The HTML or Markdown to write, whose `lang` attributes name `language` if there is one."""
    return "".join(
        f'"{language}"' if language and isinstance(raw, Language) else raw for raw in sources(parts)
    )


def blocks_of(parts: Iterable[Part], language: str = "") -> Iterator[Expected]:
    """The blocks of HTML or Markdown: the markup that opens each, its letters, and its tags in any order."""
    opening: list[tuple[str, str]] = []
    tags: list[str] = []
    text: list[str] = []
    passages: list[Passage] = []

    def block() -> Expected:
        return Expected((tuple(opening), tuple(sorted(tags)), letters("".join(text))), passages)

    for part in parts:
        for piece in leaves([part]):
            if piece.kind is Kind.BOUNDARY:
                if tags or text:
                    yield block()
                    opening, tags, text, passages = [], [], [], []
                opening.append((piece.name, text_of([piece], language)))
            elif piece.kind is Kind.TEXT:
                text += piece.text.split()
            elif piece.kind not in (Kind.WRAP, Kind.BREAK):
                tags.append(text_of([piece], language))
        passages += passages_among([part])
    yield block()


def letters(text: str) -> str:
    """The text without its digits, spaces and signs."""
    return "".join(filter(str.isalpha, text))


def markup(raw: str, kind: Kind = Kind.BOUNDARY, name: str = "") -> Piece:
    """A piece that we add to a document."""
    return Piece(kind, (raw,), name=name)
