"""A trained model's corpus, with what training never read brought up to date: the test set and contexts."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import MANIFEST, Corpus, Facts
from pipelines.corpus.splitting import FLATTERED, fingerprints, overlap_of, overlap_warnings
from pipelines.runner import Component, Context
from reorder_tf.data.cleaning import fingerprint
from reorder_tf.graph.additions import TextPair, Unit
from reorder_tf.runtime.storage import write_json
from reorder_tf.text.rules import Splitter


@dataclass(frozen=True)
class Refresh(Component[Corpus]):
    stage, output = "corpus", Corpus

    corpus: Corpus
    test: list[TextPair]
    units: list[Unit]

    def build(self, into: Path, context: Context) -> Facts:
        shutil.copytree(self.corpus.path, into, ignore=shutil.ignore_patterns(MANIFEST), dirs_exist_ok=True)
        write_json(into / "test.json", self.test)
        write_json(into / "units.json", self.units)
        splitter, facts = Splitter(self.corpus.rules[0]), self.corpus.facts
        splits = {"dev": fingerprints(self.corpus.pairs("dev"), splitter)}
        splits["test"] = fingerprints(self.test, splitter)
        wanted = {*splits["dev"], *splits["test"]}
        trained = wanted.intersection(fingerprint(row.source, splitter) for row in self.corpus.sentences())
        pairs, overlap = {**facts["pairs"], "test": len(self.test)}, overlap_of(splits, trained)
        others = [warning for warning in facts.get("warnings", ()) if not warning.endswith(FLATTERED)]
        warnings = [*others, *overlap_warnings(overlap, pairs)]
        return {**facts, "pairs": pairs, "overlap": overlap, "warnings": warnings}
