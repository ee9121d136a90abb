"""Shards: JSON Lines files. Shards of one name in different directories match row for row."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from reorder_tf.runtime.sampling import batched
from reorder_tf.runtime.storage import atomic
from reorder_tf.runtime.stores.address import Place

SHARD_ROWS = 5000


class Sentences(NamedTuple):
    """A row of the training corpus."""

    number: int  # The pair's place among all that were read, from 0.
    source: list[str]
    target: list[str]
    weight: float


def shard_name(number: int) -> str:
    return f"{number:06}"


def write_shard(directory: Place, name: str, rows: Iterable[object]) -> str:
    with atomic(directory / f"{name}.jsonl") as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    return name


def write_shards(directory: Path, rows: Iterable[object]) -> int:
    """Returns the number of rows."""
    directory.mkdir(parents=True, exist_ok=True)
    written = 0
    for number, shard in enumerate(batched(rows, SHARD_ROWS)):
        write_shard(directory, shard_name(number), shard)
        written += len(shard)
    return written


def read_shard(directory: Place, name: str) -> list[Any]:
    with (directory / f"{name}.jsonl").open("rb") as file:
        return json.loads(b"[%b]" % b",".join(file))  # One call is twice as fast as one a row.


def read_sentences(directory: Place, name: str) -> list[Sentences]:
    return [Sentences(*row) for row in read_shard(directory, name)]


def read_shards(directory: Place) -> Iterator[Any]:
    for name in shard_names(directory):
        yield from read_shard(directory, name)


def shard_names(directory: Place) -> list[str]:
    names = (path.name.partition(".")[0] for path in directory.iterdir()) if directory.is_dir() else ()
    return sorted(name for name in names if name[:1].isdigit())


class Encoded(NamedTuple):
    """What a pretrained encoder found in a training pair. Each is in base64, or empty if not asked for."""

    packed_vectors: str
    packed_similarity: str

    @classmethod
    def of(cls, vectors: np.ndarray, similarity: np.ndarray) -> "Encoded":
        arrays = vectors.astype(np.int8), similarity.astype("<f2")
        return cls(*(b64encode(array.tobytes()).decode() for array in arrays))

    @property
    def vectors(self) -> bytes:
        """[source words, width], standardised, in int8."""
        return b64decode(self.packed_vectors)

    def similarity(self, source: Sequence[str], target: Sequence[str]) -> np.ndarray:
        """The cosines [source word, target word]."""
        halves = np.frombuffer(b64decode(self.packed_similarity), "<f2")
        return halves.astype(np.float32).reshape(len(source), len(target))


def read_encoded(directory: Place, name: str) -> list[Encoded]:
    return [Encoded(*row) for row in read_shard(directory, name)]
