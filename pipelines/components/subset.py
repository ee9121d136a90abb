"""A corpus with fewer training pairs, and the same dev and test text."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import MANIFEST, Corpus, Facts
from pipelines.runner import Component, Context
from reorder_tf.data.shards import write_shards
from reorder_tf.runtime.sampling import spread_sample


@dataclass(frozen=True)
class Subset(Component[Corpus]):
    stage, output = "corpus", Corpus

    corpus: Corpus
    pairs: int

    def build(self, into: Path, context: Context) -> Facts:
        for path in self.corpus.path.iterdir():
            if path.is_file() and path.name != MANIFEST:
                shutil.copy(path, into)
        train = write_shards(into / "train", self.corpus.sample(self.pairs))
        write_shards(into / "raw", spread_sample(self.corpus.raw_rows(), self.corpus.size, self.pairs))
        facts = self.corpus.facts
        return {**facts, "pairs": {**facts["pairs"], "train": train, "unused": self.corpus.size - train}}
