"""Which split each sentence belongs to. A hash of its source decides, and the ledger keeps that for good."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import regex

from pipelines.corpus.given_text import SPLITS
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import read_arrays, write_arrays

FORMAT = 1
TRAIN = "train"
_MOST, _ONE_IN = 1000, 20
_HELD_BELOW = 2**64 * len(SPLITS) // _ONE_IN
_ALWAYS_ENTERED = 50_000  # Far more than it takes to fill the splits.
# Stored marks were made with these two, so they must never change, as the text rules may.
_UNSEEN = regex.compile(r"[\p{Z}\p{Cc}\p{Cf}\u0640\u064b-\u0652]+")
_ALIKE = str.maketrans("يىك‘’٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ییک''" + "0123456789" * 2)


def mark_of(source: str) -> int:
    """A sentence's mark: a 64-bit hash that ignores case, spacing and the variants of Arabic letters."""
    plain = _UNSEEN.sub("", unicodedata.normalize("NFKC", source).lower()).translate(_ALIKE)
    return int.from_bytes(hashlib.sha256(plain.encode(errors="surrogatepass")).digest()[:8])


def marks_of(sources: Iterable[str]) -> np.ndarray:
    """The distinct marks of `sources`, sorted."""
    return np.unique(np.fromiter(map(mark_of, sources), np.uint64))


class Ledger:
    """The marks of each split. It only grows, so no later corpus changes how an earlier one is split."""

    def __init__(self) -> None:
        self._marks = {split: marks_of(()) for split in (*SPLITS, TRAIN)}

    @classmethod
    def load(cls, path: Path) -> Self:
        ledger = cls()
        if path.exists():
            with read_arrays(path, FORMAT) as (_, arrays):
                ledger._marks = {split: arrays[split] for split in ledger._marks}
        return ledger

    def save(self, path: Path) -> None:
        write_arrays(path, FORMAT, {}, self._marks)

    def enter(self, split: str, marks: np.ndarray) -> None:
        """Puts `marks` in `split`. A sentence that has a split already keeps it."""
        self._marks[split] = np.union1d(self._marks[split], self._new(marks))

    def follow(self, other: "Ledger") -> None:
        """Takes over the splits of another ledger, such as that of a fine-tuning's parent."""
        for split, marks in other._marks.items():
            self.enter(split, marks)

    def marks_that_matter(self, sources: Iterable[str]) -> np.ndarray:
        """Like `marks_of`, but late in a long corpus it skips the nine in ten that are never held out."""
        marks, first = map(mark_of, sources), set[int]()
        while len(first) < _ALWAYS_ENTERED and (mark := next(marks, None)) is not None:
            first.add(mark)
        held = {mark for split in SPLITS for mark in self._marks[split].tolist()}
        later = (mark for mark in marks if mark < _HELD_BELOW or mark in held)
        return np.unique(np.fromiter(chain(first, later), np.uint64))

    def hold_out(self, marks: np.ndarray, splits: Sequence[str]) -> dict[int, str]:
        """Enters a corpus's sorted `marks`, and returns those that belong to one of `splits`."""
        if len(marks) <= len(splits):
            raise InputError(
                f"The corpus has only {len(marks)} usable, different source sentence(s), "
                "too few to hold some out and train on the rest."
            )
        for split in SPLITS:
            room = max(_MOST - len(self._among(marks, split)), 0)
            self.enter(split, _drawn(self._new(marks), split)[:room])
        self.enter(TRAIN, marks)
        held = {mark: split for split in splits for mark in self._among(marks, split).tolist()}
        if len(held) > len(marks) - len(splits):  # Too few would be left to train on.
            held = {}
        for split in splits:
            if split not in held.values():
                free = marks[~np.isin(marks, np.array(list(held), np.uint64))]
                drawn = _drawn(free, split)[: min(_MOST, len(free) // 2)]
                held |= dict.fromkeys(drawn.tolist() or free[:1].tolist(), split)
        return held

    def _among(self, marks: np.ndarray, split: str) -> np.ndarray:
        return marks[np.isin(marks, self._marks[split])]

    def _new(self, marks: np.ndarray) -> np.ndarray:
        return marks[~np.isin(marks, np.concatenate(list(self._marks.values())))]


def _drawn(marks: np.ndarray, split: str) -> np.ndarray:
    """The marks whose value selects them for `split`."""
    return marks[(marks < np.uint64(_HELD_BELOW)) & (marks % len(SPLITS) == SPLITS.index(split))]
