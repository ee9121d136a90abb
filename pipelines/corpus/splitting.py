"""Sorts a corpus's pairs into its splits, and counts what the splits share."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple, TextIO

from pipelines.corpus.files import name_of
from pipelines.corpus.filtering import left_out, stays_in_memory
from pipelines.corpus.given_text import REPLAYED, GivenText, Raw
from pipelines.corpus.ledger import Ledger, mark_of
from reorder_tf.data.cleaning import Cleaned, fingerprint
from reorder_tf.data.filtering import Reason
from reorder_tf.data.shards import Sentences
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import TextPair
from reorder_tf.text.rules import Splitter

FLATTERED = "which flatters their scores."


class Row(NamedTuple):
    """A pair as it was given, as words, and as the filter judged it."""

    raw: Raw
    pair: Cleaned
    fault: Reason | None  # Why the filter left it out, if it did.


class Sorter:
    """Sends each pair to training, to dev or test, or to the list of dropped lines."""

    def __init__(self, text: GivenText, splitter: Splitter, dropped: TextIO) -> None:
        self._text, self._dropped = text, dropped
        self.splits = {split: list(pairs) for split, pairs in text.given_splits.items()}
        self.missing = [split for split, pairs in self.splits.items() if not pairs]
        self._given = {split: fingerprints(pairs, splitter) for split, pairs in self.splits.items()}
        self._held: dict[int, str] = {}
        self._also_trained: set[str] = set()
        self.reasons: Counter[str] = Counter()
        self._faults: Counter[Reason] = Counter()
        self.replayed = 0
        self.memory_only: list[TextPair] = []
        dropped.write("corpus\tline\treason\n")

    def hold_out(self, rows: Iterator[Row], ledger: Ledger) -> None:
        """Chooses the sentences of the splits that the user gave no files for."""
        usable = (
            raw.source
            for raw, pair, fault in rows
            if not (raw.origin or pair.problem or fault or self._in_given_split(pair))
        )
        self._held = ledger.hold_out(ledger.marks_that_matter(usable), self.missing)

    def training_pairs(self, rows: Iterator[Row]) -> Iterator[Sentences]:
        """Yields the pairs to train on, and meanwhile fills the splits and the list of dropped lines."""
        any_left = False
        for number, (raw, pair, fault) in enumerate(rows):
            split = self._held.get(mark_of(raw.source)) if self._held else None
            if raw.origin == REPLAYED:
                if not (pair.problem or split or self._in_given_split(pair)):
                    self.replayed += 1
                    yield Sentences(number, pair.source, pair.target, 1.0)
            elif pair.problem:
                self._drop(raw, pair.problem)
            elif fault:
                self._drop(raw, fault.value)
                self._faults[fault] += 1
                if stays_in_memory(self._text.data, raw) and not (split or self._in_given_split(pair)):
                    self.memory_only.append((raw.source, raw.target))
            elif raw.origin and (split or self._in_given_split(pair)):
                self._drop(raw, "its source is in dev or test")
            elif split:
                self.splits[split].append((raw.source, raw.target))
            else:
                if self._in_given_split(pair):
                    self._also_trained.add(pair.fingerprint)
                any_left = True
                yield Sentences(number, pair.source, pair.target, self._text.weights[raw.origin])
        if not any_left:
            raise InputError(
                f"No pair in {name_of(self._text.data)} is fit to train on: {_listed(self.reasons)}."
            )

    @property
    def overlap(self) -> dict[str, int]:
        return overlap_of(self._given, self._also_trained)

    def warnings(self) -> Iterator[str]:
        if unfit := Counter({why: n for why, n in self.reasons.items() if why not in self._faults}):
            yield f"Dropped {_listed(unfit)}. The corpus artifact's dropped.tsv lists the lines."
        if self._faults:
            remembered = f" {len(self.memory_only):,} stay in the memory." * bool(self.memory_only)
            yield f"{left_out(self._faults)}{remembered} To keep every pair, add --set filter=false."
        yield from overlap_warnings(self.overlap, {split: len(pairs) for split, pairs in self.splits.items()})

    def _in_given_split(self, pair: Cleaned) -> bool:
        return any(pair.fingerprint in sources for sources in self._given.values())

    def _drop(self, raw: Raw, reason: str) -> None:
        self.reasons[reason] += 1
        self._dropped.write(f"{f'extra {raw.origin}' if raw.origin else 'main'}\t{raw.line}\t{reason}\n")


def _listed(reasons: Counter[str]) -> str:
    return ", ".join(f"{count:,} pair(s): {reason}" for reason, count in reasons.most_common())


def fingerprints(pairs: Sequence[tuple[str, str]], splitter: Splitter) -> Counter[str]:
    """Counts the sources of `pairs` by their normalised form."""
    return Counter(fingerprint(splitter.words(source), splitter) for source, _ in pairs)


def overlap_of(splits: Mapping[str, Counter[str]], trained: Container[str]) -> dict[str, int]:
    """How many sources of dev and test also occur in another split."""
    others = {"dev in train": trained, "test in train": trained, "test in dev": splits["dev"]}
    return {
        name: sum(count for source, count in splits[name.split()[0]].items() if source in other)
        for name, other in others.items()
    }


def overlap_warnings(overlap: Mapping[str, int], sizes: Mapping[str, int]) -> Iterator[str]:
    for name, count in overlap.items():
        if count:
            split, _, other = name.split()
            yield f"{count:,} of {sizes[split]:,} {split} sources also occur in {other}, {FLATTERED}"
