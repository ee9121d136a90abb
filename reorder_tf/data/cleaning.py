"""Decides which pairs are fit to train on."""

from hashlib import sha256
from typing import NamedTuple

from reorder_tf.formats.pairs import why_unusable
from reorder_tf.text.lengths import length_in_words
from reorder_tf.text.rules import Splitter

MAX_WORDS, MAX_CHARACTERS, MAX_RATIO = 150, 2000, 9


class Cleaned(NamedTuple):
    source: list[str]
    target: list[str]
    problem: str | None = None
    fingerprint: str = ""  # Of the source.


def clean_pair(source: str, target: str, splitters: tuple[Splitter, Splitter]) -> Cleaned:
    if reason := why_unusable(source):
        return Cleaned([], [], reason)
    if max(len(source), len(target)) > MAX_CHARACTERS:
        return Cleaned([], [], f"longer than {MAX_CHARACTERS:,} characters")
    sides = splitters[0].words(source), splitters[1].words(target)
    blank = [
        name for name, words in zip(("source", "target"), sides, strict=True) if not "".join(words).strip()
    ]
    shorter, longer = sorted(map(length_in_words, sides))
    if blank:
        return Cleaned(*sides, f"blank {' and '.join(blank)}")
    if longer > MAX_WORDS:
        return Cleaned(*sides, f"longer than {MAX_WORDS} words")
    if longer > MAX_RATIO * (shorter + 1):
        return Cleaned(*sides, f"one side over {MAX_RATIO} times as long as the other")
    return Cleaned(*sides, None, fingerprint(sides[0], splitters[0]))


def fingerprint(words: list[str], splitter: Splitter) -> str:
    """The same for sentences that the network would read alike."""
    return sha256("".join(splitter.normalized(words)).encode()).hexdigest()[:16]
