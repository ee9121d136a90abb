"""A corpus with fewer training pairs, and the same dev and test text."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from beam_jobs.shards import write_shards
from pipelines.artifacts import Corpus, Facts
from pipelines.runner import Component, Runner


@dataclass(frozen=True)
class Subset(Component[Corpus]):
    stage, output = "corpus", Corpus

    corpus: Corpus
    pairs: int

    def build(self, into: Path, runner: Runner) -> Facts:
        for name in ("rules.json", "dev.json", "test.json"):
            shutil.copy(self.corpus.path / name, into)
        train = write_shards(into / "train", self.corpus.sample(self.pairs))
        return {"pairs": {**self.corpus.facts["pairs"], "train": train, "unused": self.corpus.size - train}}
