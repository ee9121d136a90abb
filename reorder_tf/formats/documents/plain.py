"""Plain text, whose lines may be sentences, paragraphs, or what fitted the width of a page."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from reorder_tf.formats.documents.pieces import ENDS_SENTENCE
from reorder_tf.text.scripts import UNSPACED

_NARROWEST, _WIDEST = 15, 160  # The widths that text is wrapped to.
_FULL = 0.8  # Of the width. In a proportional font, full lines differ in length.
_FULL_LINES, _OPEN_LINES = 0.7, 0.5  # Their least shares in wrapped text.
_WORD = regex.compile(r"[\pL\pM]+")
_BROKEN_WORD = regex.compile(r"([\pL\pM]+)[-\u00ad]\n([\pL\pM]+)")
_TIGHT = rf"[{UNSPACED}\u3000-\u303f\uff00-\uff65]"
_TIGHT_BREAK = regex.compile(rf"(?<={_TIGHT})\n(?={_TIGHT})")


def paragraphs(lines: Sequence[str]) -> list[tuple[int, str]]:
    """Each with the number of its first line. Unless the text is hard-wrapped, every line is one."""
    lines = [line.rstrip() for line in lines]
    wrapped = _wrapped_lines(lines)
    found: list[tuple[int, list[str]]] = []
    for place, line in enumerate(lines):
        if place - 1 in wrapped:
            found[-1][1].append(line.strip())
        elif line:
            found.append((place + 1, [line.strip()]))
    words = set(_WORD.findall(" ".join(lines).lower())) if wrapped else set()

    def mended(word: regex.Match) -> str:
        """The hyphen may be the word's own, unless the text also has the word without it."""
        whole = word[1] + word[2]
        return whole if whole.lower() in words or "\u00ad" in word[0] else f"{word[1]}-{word[2]}"

    return [
        (number, run_on([_BROKEN_WORD.sub(mended, "\n".join(own))] if own[1:] else own))
        for number, own in found
    ]


def run_on(parts: Iterable[str]) -> str:
    """As one line, with a space between two parts unless their script has none."""
    return regex.sub(r"[\p{Cc}\p{Zl}\p{Zp} ]+", " ", _TIGHT_BREAK.sub("", "\n".join(parts))).strip()


def _wrapped_lines(lines: Sequence[str]) -> set[int]:
    """The places of those that were broken for lack of room."""
    followed = [place for place, both in enumerate(pairwise(lines)) if all(both)]
    if not followed:
        return set()
    width = sorted(len(lines[place]) for place in followed)[int(0.9 * len(followed))]
    full = {
        place
        for place in followed
        if len(lines[place]) + len(lines[place + 1].split()[0][:20]) >= _FULL * width
    }
    unfinished = sum(not ENDS_SENTENCE.search(lines[place]) for place in full)
    is_wrapped = len(full) >= _FULL_LINES * len(followed) and unfinished >= _OPEN_LINES * len(full)
    return full if is_wrapped and _NARROWEST <= width <= _WIDEST else set()
