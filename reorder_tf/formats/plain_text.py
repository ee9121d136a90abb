"""Finds the paragraphs of plain text, which may be hard-wrapped or come from the pages of a PDF."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from reorder_tf.formats.documents.pieces import ENDS_SENTENCE
from reorder_tf.text.scripts import UNSPACED

_NARROWEST, _WIDEST = 15, 160  # The widths that text is wrapped to.
_FULL = 0.8  # A line that fills this share of the width is full: in a proportional font, lengths differ.
_FULL_LINES, _UNFINISHED_LINES = 0.7, 0.5  # Wrapped text has at least these shares of such lines.
_MARGIN_LINES = 3  # The most lines that a page's head or foot takes.
_PAGE_NUMBER = regex.compile(r"\W*(?:\d+(?:\W+\d+)?|[ivx]+|[IVX]+)\W*")
_SENTENCE_INSIDE = regex.compile(r"\p{Sentence_Terminal}\W* \w")
_WORD = regex.compile(r"[\pL\pM]+")
_BROKEN_WORD = regex.compile(r"([\pL\pM]+)[-\u00ad]\n([\pL\pM]+)")
_UNSPACED = rf"[{UNSPACED}\u3000-\u303f\uff00-\uff65]"
_UNSPACED_BREAK = regex.compile(rf"(?<={_UNSPACED})\n(?={_UNSPACED})")

Line = tuple[int, str]  # With its number.


class Paragraph(NamedTuple):
    line: int  # The number of its first line.
    text: str
    was_wrapped: bool = False


def paragraphs(lines: Iterable[str]) -> list[Paragraph]:
    """Joins the lines of hard-wrapped text. Any other line is a paragraph, and stays as it was written."""
    numbered = _without_margins(lines)
    texts = [text.rstrip() for _, text in numbered]
    wrapped = _wrapped(texts, range(len(texts))) or _wrapped_in_some_blocks(texts)
    runs: list[list[Line]] = []
    for place, line in enumerate(numbered):
        if place - 1 in wrapped:
            runs[-1].append(line)
        elif texts[place]:
            runs.append([line])
    words = set(_WORD.findall(" ".join(texts).lower())) if wrapped else set()
    return [
        Paragraph(run[0][0], _unwrapped(run, words), True) if run[1:] else Paragraph(*run[0]) for run in runs
    ]


def one_line(parts: Iterable[str]) -> str:
    """Joins the parts with spaces, unless their script has none."""
    return regex.sub(r"[\p{Cc}\p{Zl}\p{Zp} ]+", " ", _UNSPACED_BREAK.sub("", "\n".join(parts))).strip()


def _without_margins(lines: Iterable[str]) -> list[Line]:
    """Drops the running heads and page numbers on either side of each form feed."""
    pages: list[list[Line]] = [[]]
    for number, line in enumerate(lines, 1):
        first, *others = line.split("\f")
        pages[-1].append((number, first))
        pages += [[(number, text)] for text in others]
    if len(pages) == 1:
        return pages[0]
    filled = [[_without_digits(text) for _, text in page if text.strip()] for page in pages]
    repeats = Counter(text for page in filled for text in {*page[:_MARGIN_LINES], *page[-_MARGIN_LINES:]})

    def is_margin(text: str) -> bool:
        # Two pages may well end with the same short sentence.
        least = max(3, len(pages) // 2) if ENDS_SENTENCE.search(text) else 2
        return bool(_PAGE_NUMBER.fullmatch(text)) or repeats[_without_digits(text)] >= least

    for page in pages:
        for edge in 0, -1:
            dropped = 0
            while page and (
                not (text := page[edge][1].strip()) or (dropped < _MARGIN_LINES and is_margin(text))
            ):
                dropped += bool(text)
                del page[edge]
    return [line for page in pages for line in page]


def _without_digits(text: str) -> str:
    return " ".join(regex.sub(r"\d+", " ", text).split())


def _wrapped(lines: Sequence[str], places: Iterable[int]) -> set[int]:
    """Those of the `places` whose lines were broken for lack of room. Empty if the text is not wrapped."""
    followed = [place for place, after in pairwise(places) if lines[place] and lines[after]]
    if not followed:
        return set()
    width = sorted(len(lines[place]) for place in followed)[int(0.9 * len(followed))]
    full = {n for n in followed if len(lines[n]) + len(lines[n + 1].split()[0][:20]) >= _FULL * width}
    unfinished = {n for n in followed if not ENDS_SENTENCE.search(lines[n])}
    if (
        len(full) < _FULL_LINES * len(followed)
        or len(full & unfinished) < _UNFINISHED_LINES * len(full)
        or not _NARROWEST <= width <= _WIDEST
    ):
        return set()
    return full | {n for n in unfinished if lines[n + 1].lstrip()[0].islower()}


def _wrapped_in_some_blocks(lines: Sequence[str]) -> set[int]:
    """For texts of several widths in one file. A list has lines of like length too, but no sentences."""
    wrapped: set[int] = set()
    for _, places in groupby(range(len(lines)), lambda place: bool(lines[place])):
        block = list(places)
        if ENDS_SENTENCE.search(lines[block[-1]]) and any(_SENTENCE_INSIDE.search(lines[n]) for n in block):
            wrapped |= _wrapped(lines, block)
    return wrapped


def _unwrapped(lines: Iterable[Line], words: set[str]) -> str:
    """A hyphen at a line's end stays, unless the text's `words` also have that word without it."""

    def mended(broken: regex.Match) -> str:
        whole = broken[1] + broken[2]
        return whole if whole.lower() in words or "\u00ad" in broken[0] else f"{broken[1]}-{broken[2]}"

    return one_line([_BROKEN_WORD.sub(mended, "\n".join(text.strip() for _, text in lines))])
