"""The text that a user gave. Its digests count its content, and not its files' names, forms or encodings."""

import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import redirect_stderr
from functools import cached_property
from typing import NamedTuple, TypeVar

from pipelines.artifacts import digest_of
from pipelines.config.data import CorpusFiles, Data
from pipelines.config.paths import paths_in
from pipelines.corpus.files import read_pairs
from reorder_tf.errors import InputError
from reorder_tf.formats.pairs import Pair
from reorder_tf.graph.additions import Unit
from reorder_tf.runtime.progress import progress

SPLITS = ("dev", "test")
REPLAYED = -1  # The origin of a pair that a fine-tuning takes from its parent.

Item = TypeVar("Item")


class Raw(NamedTuple):
    """A pair as it stands in the user's file."""

    origin: int  # 0 for the main corpus, and n for the nth extra one.
    line: int | str
    source: str
    target: str


class _Digests(NamedTuple):
    pairs: str  # Of their text and weights.
    places: str  # Of their line numbers and contexts.
    has_contexts: bool


class GivenText:
    """Reads a run's corpus, extra corpora, and dev and test files."""

    def __init__(self, data: Data) -> None:
        for path in paths_in(data):
            if not path.exists():
                raise InputError(f"{path} does not exist.")
            if not (path.is_file() or path.is_dir()):  # A pipe can be read only once.
                raise InputError(f"{path} is not a regular file. Save the text in one.")
        self.data, self.languages = data, data.languages
        self.weights = [1.0, *(extra.weight for extra in data.extra)]  # By origin.

    def rows(self) -> Iterator[Raw]:
        """The pairs of the main corpus, and then those of each extra one."""
        return _quietly(Raw(origin, pair.line, pair.source, pair.target) for origin, pair in self._pairs())

    def _pairs(self) -> Iterator[tuple[int, Pair]]:
        for origin, files in enumerate((self.data, *self.data.extra)):
            yield from ((origin, pair) for pair in read_pairs(files, self.languages))

    @cached_property
    def given_splits(self) -> dict[str, list[tuple[str, str]]]:
        """The dev and test pairs that the user gave as files. A split without files is empty."""
        return {split: list(self._read_split(split)) for split in SPLITS}

    @cached_property
    def units(self) -> list[Unit]:
        return list(self.each_unit())

    def each_unit(self) -> Iterator[Unit]:
        """The main corpus's pairs with their contexts, for the memory. Empty if no pair has a context."""
        pairs = _quietly(read_pairs(self.data, self.languages)) if self._digests.has_contexts else ()
        return (Unit(pair.source, pair.target, pair.context) for pair in pairs)

    @property
    def needs_test(self) -> bool:
        """Whether a test set must be held out of the pairs."""
        return not self.given_splits["test"]

    @cached_property
    def learnt_from(self) -> str:
        """A digest of all that a model depends on. The test set is no part of that."""
        return digest_of(
            [self._digests.pairs, self.given_splits["dev"], self.languages, self.data.pretokenized]
        )

    @property
    def digest(self) -> str:
        return digest_of([self.learnt_from, self._digests.places, self.given_splits["test"]])

    @cached_property
    def _digests(self) -> _Digests:
        pairs, places, has_contexts = hashlib.sha256(), hashlib.sha256(), False
        for origin, pair in progress(self._pairs(), "Reading", "pairs"):
            pairs.update(json.dumps([origin, self.weights[origin], pair.source, pair.target]).encode())
            places.update(json.dumps([pair.line, pair.context]).encode())
            has_contexts |= bool(pair.context)
        return _Digests(pairs.hexdigest(), places.hexdigest(), has_contexts)

    def _read_split(self, split: str) -> Iterator[tuple[str, str]]:
        source, target = (getattr(self.data, f"{split}_{side}") for side in ("source", "target"))
        if source:
            files = CorpusFiles(source=source, target=target, encoding=self.data.encoding)
            yield from ((pair.source, pair.target) for pair in read_pairs(files, self.languages))


def _quietly(items: Iterator[Item]) -> Iterator[Item]:
    """Hides the readers' notices, which the user saw when the text was first read."""
    while True:
        with redirect_stderr(io.StringIO()):
            item = next(items, None)
        if item is None:
            return
        yield item
