"""The text that a user gave, known by its content: not by its files' names, forms or encodings."""

import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import redirect_stderr
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from pipelines.artifacts import digest_of
from pipelines.config.data import Data, Files
from pipelines.corpus.files import read_pairs
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import progress

SPLITS = ("dev", "test")
REPLAYED = -1  # The origin of a pair that a fine-tuning takes from its parent.


class Raw(NamedTuple):
    origin: int  # 0 for the main corpus, and n for the nth extra one.
    line: int | str
    source: str
    target: str


class GivenText:
    def __init__(self, data: Data) -> None:
        for path in _paths(data):
            if not path.exists():
                raise InputError(f"{path} does not exist.")
            if not (path.is_file() or path.is_dir()):  # A pipe can be read only once.
                raise InputError(f"{path} is not a regular file. Save the text in one.")
        self.data, self.languages = data, data.languages
        self.weights = [1.0, *(extra.weight for extra in data.extra)]  # By origin.

    def rows(self) -> Iterator[Raw]:
        """Without the readers' notices, which were shown when the digest was taken."""
        rows, unheard = self._rows(), io.StringIO()
        while True:
            with redirect_stderr(unheard):
                row = next(rows, None)
            if row is None:
                return
            yield row

    def _rows(self) -> Iterator[Raw]:
        for origin, files in enumerate((self.data, *self.data.extra)):
            for pair in read_pairs(files, self.languages):
                yield Raw(origin, pair.line, pair.source, pair.target)

    @cached_property
    def own_splits(self) -> dict[str, list[tuple[str, str]]]:
        """A split without files is empty."""
        return {split: list(self._own_split(split)) for split in SPLITS}

    @property
    def needs_test(self) -> bool:
        """Whether a test set must be held out of the pairs."""
        return not self.own_splits["test"]

    @cached_property
    def learnt_from(self) -> str:
        """A digest of all that a model depends on. The test set is no part of that."""
        return digest_of([self._digests[0], self.own_splits["dev"], self.languages, self.data.pretokenized])

    @property
    def digest(self) -> str:
        return digest_of([self.learnt_from, self._digests[1], self.own_splits["test"]])

    @cached_property
    def _digests(self) -> tuple[str, str]:
        """Of the pairs, and of the lines that they stand on."""
        pairs, lines = hashlib.sha256(), hashlib.sha256()
        for row in progress(self._rows(), "Reading", "pairs"):
            pairs.update(json.dumps([row.origin, self.weights[row.origin], row.source, row.target]).encode())
            lines.update(json.dumps(row.line).encode() + b"\n")
        return pairs.hexdigest(), lines.hexdigest()

    def _own_split(self, split: str) -> Iterator[tuple[str, str]]:
        source, target = (getattr(self.data, f"{split}_{side}") for side in ("source", "target"))
        if source:
            files = Files(source=source, target=target, encoding=self.data.encoding)
            yield from ((pair.source, pair.target) for pair in read_pairs(files, self.languages))


def _paths(value: object) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel | tuple | list):
        for part in value:
            yield from _paths(part)
