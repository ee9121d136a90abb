"""The aligned pairs that stand for a whole corpus, to learn a vocabulary and to count its pieces."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from pipelines.artifacts import Alignment, Corpus, Synthetic
from reorder_tf.data.records import TrainingPair
from reorder_tf.data.shards import Sentences, read_shards
from reorder_tf.runtime.sampling import spread

_MOST_REAL = 50_000


class Sample(NamedTuple):
    """The same `share` of every kind of pair, so that it is like the whole."""

    real: list[TrainingPair]
    synthetic: list[TrainingPair]
    share: float

    @classmethod
    def of(cls, corpus: Corpus, alignment: Alignment, synthetic: Sequence[Synthetic]) -> Self:
        real = _spread(corpus.train, alignment.links, corpus.size, _MOST_REAL)
        share = len(real) / corpus.size
        parts = (_spread(own.train, own.links, own.size, round(share * own.size)) for own in synthetic)
        return cls(real, [pair for part in parts for pair in part], share)

    @property
    def pairs(self) -> list[TrainingPair]:
        return self.real + self.synthetic


def _spread(train: Path, links: Path, size: int, cap: int) -> list[TrainingPair]:
    rows = zip(map(Sentences._make, read_shards(train)), read_shards(links), strict=True)
    return [
        TrainingPair(row.number, _interned(row.source), _interned(row.target), linked["bg"], ())
        for row, linked in spread(rows, size, cap)
    ]


def _interned(words: list[str]) -> list[str]:
    return list(map(sys.intern, words))
