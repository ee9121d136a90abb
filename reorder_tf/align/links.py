"""Word links: reading, writing and scoring them."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines, zip_lines
from reorder_tf.text.rules import split_on_spaces

Links = list[tuple[int, int]]  # (source word, target word), both from 0

_LINK = re.compile(r"([0-9]{1,6})([-?pP])([0-9]{1,6})")
_LADER_LENGTHS = re.compile(r"^[0-9]+-[0-9]+ \|\|\|")
_GIZA_WORD = re.compile(r"\(\{((?: [0-9]{1,6})*) \}\)")
_GIZA_HEADER = "# Sentence pair"


def format_links(links: Iterable[Sequence[int]]) -> str:
    return " ".join(f"{source}-{target}" for source, target in links)


def parse_links(
    line: str, where: str, source_length: int | None = None, target_length: int | None = None
) -> tuple[Links, Links]:
    """Reads one Pharaoh line as (sure links, all links). `where` names its file and line in errors."""
    sure, possible = set(), set()
    for field in line.split():
        match = _LINK.fullmatch(field)
        if not match:
            raise InputError(f"{where}: {field[:40]!r} is not a link. Write source-target, as in 0-0 1-2.")
        link = int(match[1]), int(match[3])
        for side, index, length in zip(
            ("source", "target"), link, (source_length, target_length), strict=True
        ):
            if length is not None and index >= length:
                raise InputError(
                    f"{where}: link {field} is out of range, as the {side} has {length} words. Links count "
                    "from 0, name the source first, and index the words that `reorder-tf tokenize` prints "
                    "or, in tokenised text, those between spaces."
                )
        possible.add(link)
        if match[2] == "-":
            sure.add(link)
    return sorted(sure), sorted(possible)


class LinkFile:
    """A Pharaoh, Lader or GIZA++ A3.final file, read as one Pharaoh line for each sentence."""

    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self.path = path
        self._lines = read_lines(path, encoding)
        self._first = list(islice(self._lines, 1))
        self._giza = any(line.startswith(_GIZA_HEADER) for line in self._first)

    def __iter__(self) -> Iterator[str]:
        lines = chain(self._first, self._lines)
        return self._from_giza(lines) if self._giza else (_LADER_LENGTHS.sub("", line) for line in lines)

    def where(self, sentence: int) -> str:
        return f"{self.path}, line {3 * sentence if self._giza else sentence}"

    def _from_giza(self, lines: Iterator[str]) -> Iterator[str]:
        for sentence, header in enumerate(lines, 1):
            if not header.strip():
                continue
            linked = "".join(islice(lines, 1, 2))
            if not (header.startswith(_GIZA_HEADER) and linked.startswith("NULL ({")):
                raise InputError(f"{self.where(sentence)}: expected GIZA++'s three lines for a pair.")
            targets = [split_on_spaces(group) for group in _GIZA_WORD.findall(linked)[1:]]
            yield format_links((word, int(j) - 1) for word, group in enumerate(targets) for j in group)


def read_linked(text: Path, links: Path, encoding: str = "utf-8") -> Iterator[tuple[list[str], Links]]:
    """Reads a tokenised text beside its file of links, and yields each line's words and links."""
    file = LinkFile(links, encoding)
    rows = zip_lines((text, read_lines(text, encoding)), (links, file))
    for number, (line, linked) in enumerate(rows, 1):
        words = split_on_spaces(line)
        try:
            found = parse_links(linked, file.where(number), len(words))[1]
        except InputError:
            deque(rows, 0)  # Files of different lengths would be the real cause, and raise their own error.
            raise
        yield words, found


def error_rate(predicted: Iterable[Links], sure: Iterable[Links], possible: Iterable[Links]) -> float:
    """Alignment error rate (Och and Ney 2003) over a corpus, from 0 to 1.

    Args:
        predicted: For each sentence pair, its links as (source word, target word).
        sure: Likewise, the gold links that must be found.
        possible: Likewise, further gold links that are no error. Sure links count as possible.
    """
    found = size = 0
    for guess, must, may in zip(predicted, sure, possible, strict=True):
        found += len(set(guess) & set(must)) + len(set(guess) & {*must, *may})
        size += len(set(guess)) + len(set(must))
    return 1 - found / size if size else 0.0
