"""A training pair's row in the shards that a pretrained encoder's pass over the corpus leaves."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reorder_tf.data.shards import read_shard
from reorder_tf.runtime.stores.address import Place


class Encoded(NamedTuple):
    """Each is in base64, and is empty if it was not asked for."""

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
