"""The corpus stage: clean pairs with stable numbers, the splits, and each dropped line with its reason."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from beam_jobs.shards import read_shard, read_shards, shard_names, write_shards
from pipelines.artifacts import Corpus, Facts
from pipelines.corpus_reading import read_pairs
from pipelines.data_config import Data, Files
from pipelines.runner import Component, Runner
from pipelines.splitting import Raw, Sorter
from reorder_tf.progress import progress
from reorder_tf.sampling import spread_sample
from reorder_tf.storage import remove, write_json
from reorder_tf.text.cleaning import Cleaned
from reorder_tf.text.corpus import Pair
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter, TextRules
from reorder_tf.text.suspicions import suspicions

SPLITS = ("dev", "test")
_RULES_SAMPLE, _TINY = 5000, 1000


@dataclass(frozen=True)
class CleanCorpus(Component[Corpus]):
    stage, output = "corpus", Corpus

    data: Data
    rules: tuple[TextRules, TextRules] | None = None  # Those of a model that is being fine-tuned.

    def build(self, into: Path, runner: Runner) -> Facts:
        raw, cleaned = into / "raw", into / "cleaned"
        own_splits = {split: list(self._own_split(split)) for split in SPLITS}
        read = write_shards(raw, progress(self._raw_rows(), "Reading", "pairs"))
        rules = self.rules or self._fitting_rules(
            spread_sample(map(Raw._make, read_shards(raw)), read, _RULES_SAMPLE)
        )
        write_json(into / "rules.json", [side.model_dump() for side in rules])

        from beam_jobs.clean import CleanPairs
        from beam_jobs.launch import run_job

        run_job("Cleaning", CleanPairs(raw, rules, cleaned), raw, cleaned, runner.beam_options)
        with (into / "dropped.tsv").open("w", encoding="utf-8") as dropped:
            sorter = Sorter(self.data, own_splits, Splitter(rules[0]), dropped)
            sorter.hold_out(_rows(raw, cleaned))
            train = write_shards(into / "train", sorter.training_pairs(_rows(raw, cleaned)))
        for split, pairs in sorter.splits.items():
            write_json(into / f"{split}.json", pairs)
        warnings = [*self._suspicions(raw), *sorter.warnings()]
        if train < _TINY:
            warnings.append(
                f"Only {train} pairs are left to train on. "
                "The vocabulary shrinks to fit, and translations will be poor."
            )
        remove(raw)
        remove(cleaned)
        lost = sorter.reasons.total()
        counts = {"read": read, "kept": read - lost, "dropped": lost, "train": train}
        sizes = {split: len(pairs) for split, pairs in sorter.splits.items()}
        return {
            "pairs": {**counts, **sizes},
            "dropped": sorter.reasons,
            "overlap": sorter.overlap,
            "warnings": warnings,
        }

    def _raw_rows(self) -> Iterator[Raw]:
        for origin, files in enumerate((self.data, *self.data.extra)):
            yield from (Raw(origin, *pair) for pair in read_pairs(files, self.data.languages))

    def _own_split(self, split: str) -> Iterator[tuple[str, str]]:
        source, target = (getattr(self.data, f"{split}_{side}") for side in ("source", "target"))
        if source:
            files = Files(source=source, target=target, encoding=self.data.encoding)
            yield from ((pair.source, pair.target) for pair in read_pairs(files, self.data.languages))

    def _fitting_rules(self, sample: list[Raw]) -> tuple[TextRules, TextRules]:
        (source, target), pretokenized = self.data.languages, self.data.pretokenized
        return (
            rules_for(source, pretokenized, [row.source for row in sample]),
            rules_for(target, pretokenized, [row.target for row in sample]),
        )

    def _suspicions(self, raw: Path) -> list[str]:
        shards = (
            [Pair(*pair) for origin, *pair in read_shard(raw, name) if not origin]
            for name in shard_names(raw)
        )
        return suspicions(shards, self.data.languages)


def _rows(raw: Path, cleaned: Path) -> Iterator[tuple[Raw, Cleaned]]:
    return zip(map(Raw._make, read_shards(raw)), map(Cleaned._make, read_shards(cleaned)), strict=True)
