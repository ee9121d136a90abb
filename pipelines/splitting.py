"""Splits a corpus. Held-out pairs are chosen by content, so the choice does not depend on line order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from beam_jobs.shards import Sentences
from pipelines.corpus_reading import name_of
from pipelines.data_config import Data
from reorder_tf.errors import InputError
from reorder_tf.text.cleaning import Cleaned, fingerprint
from reorder_tf.text.rules import Splitter

_MOST, _ONE_IN = 1000, 20


class Raw(NamedTuple):
    origin: int  # 0 for the main corpus, and n for the nth extra one.
    line: int
    source: str
    target: str


class Sorter:
    """Sends each pair to training, to dev or test, or to the list of dropped lines."""

    def __init__(
        self, data: Data, own_splits: dict[str, list[tuple[str, str]]], splitter: Splitter, dropped: TextIO
    ) -> None:
        self._data, self._dropped = data, dropped
        self._own = {
            split: Counter(fingerprint(splitter.words(source), splitter) for source, _ in pairs)
            for split, pairs in own_splits.items()
        }
        self._held: dict[str, str] = {}
        self._also_trained: set[str] = set()
        self.splits = own_splits
        self.reasons: Counter[str] = Counter()
        dropped.write("corpus\tline\treason\n")

    def hold_out(self, rows: Iterator[tuple[Raw, Cleaned]]) -> None:
        if missing := [split for split, pairs in self.splits.items() if not pairs]:
            usable = (
                pair.fingerprint
                for raw, pair in rows
                if not (raw.origin or pair.problem or self._in_own_split(pair))
            )
            self._held = choose_held_out(usable, missing)

    def training_pairs(self, rows: Iterator[tuple[Raw, Cleaned]]) -> Iterator[Sentences]:
        weights = [1.0, *(extra.weight for extra in self._data.extra)]
        any_left = False
        for number, (raw, pair) in enumerate(rows):
            if pair.problem:
                self._drop(raw, pair.problem)
            elif raw.origin and (pair.fingerprint in self._held or self._in_own_split(pair)):
                self._drop(raw, "its source is in dev or test")
            elif pair.fingerprint in self._held:
                self.splits[self._held[pair.fingerprint]].append((raw.source, raw.target))
            else:
                if self._in_own_split(pair):
                    self._also_trained.add(pair.fingerprint)
                any_left = True
                yield Sentences(number, pair.source, pair.target, weights[raw.origin])
        if not any_left:
            raise InputError(
                f"No pair in {name_of(self._data)} is fit to train on: {self._listed_reasons()}."
            )

    @property
    def overlap(self) -> dict[str, int]:
        """How many sources of the user's own splits also occur in another split."""
        others = {
            "dev in train": self._also_trained,
            "test in train": self._also_trained,
            "test in dev": self._own["dev"].keys(),
        }
        return {
            name: sum(self._own[name.split()[0]][shared] for shared in other)
            for name, other in others.items()
        }

    def warnings(self) -> Iterator[str]:
        if self.reasons:
            yield f"Dropped {self._listed_reasons()}. The corpus artifact's dropped.tsv lists the lines."
        for name, count in self.overlap.items():
            if count:
                split, _, other = name.split()
                yield (
                    f"{count:,} of {len(self.splits[split]):,} {split} sources also occur in {other}, "
                    "which flatters their scores."
                )

    def _in_own_split(self, pair: Cleaned) -> bool:
        return any(pair.fingerprint in sources for sources in self._own.values())

    def _drop(self, raw: Raw, reason: str) -> None:
        self.reasons[reason] += 1
        self._dropped.write(f"{f'extra {raw.origin}' if raw.origin else 'main'}\t{raw.line}\t{reason}\n")

    def _listed_reasons(self) -> str:
        return ", ".join(f"{count:,} pair(s): {reason}" for reason, count in self.reasons.most_common())


def choose_held_out(fingerprints: Iterable[str], splits: Sequence[str]) -> dict[str, str]:
    """Deals the smallest source fingerprints out to `splits`. Pairs with one source stay together."""
    room = _MOST * len(splits) * _ONE_IN
    smallest: set[str] = set()
    for source in fingerprints:
        smallest.add(source)
        if len(smallest) > 2 * room:
            smallest = set(sorted(smallest)[:room])
    if len(smallest) <= len(splits):
        raise InputError(
            f"The corpus has only {len(smallest)} usable, different source sentence(s), "
            "too few to hold some out and train on the rest."
        )
    each = min(max(len(smallest) // _ONE_IN, 1), _MOST)
    return {
        source: splits[rank % len(splits)]
        for rank, source in enumerate(sorted(smallest)[: each * len(splits)])
    }
