"""The corpus stage: clean pairs with stable numbers, the splits, and each dropped line with its reason."""

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pipelines.artifacts import MANIFEST, Corpus, Facts
from pipelines.corpus.filtering import find_wrong, read_wrong, write_listing
from pipelines.corpus.given_text import REPLAYED, GivenText, Raw
from pipelines.corpus.inheritance import Inheritance, Parent
from pipelines.corpus.ledger import Ledger
from pipelines.corpus.splitting import FLATTERED, Row, Sorter, fingerprints, overlap_of, overlap_warnings
from pipelines.runner import Component, Context
from pipelines.store.layout import LEDGER
from reorder_tf.data.cleaning import Cleaned, fingerprint, suspicions
from reorder_tf.data.shards import Sentences, read_shard, read_shards, shard_names, write_shards
from reorder_tf.formats.pairs import Pair
from reorder_tf.graph.additions import TextPair, Unit
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.storage import remove, write_json
from reorder_tf.text.letters import letters_by_side
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter, TextRules

_RULES_SAMPLE, _TINY = 20_000, 1000
_SIDES = ("source", "target")


@dataclass(frozen=True)
class CleanCorpus(Component[Corpus]):
    stage, output = "corpus", Corpus

    text: GivenText
    rules: tuple[TextRules, TextRules] | None = None  # Those of a model that is continued or fine-tuned.
    parent: Parent | None = None
    has_links: bool = False  # Given links count characters as words, and cover no replayed pair.
    letters: str | None = None  # None if they are to be learnt.
    filters: bool = True

    def build(self, into: Path, context: Context) -> Facts:
        raw, cleaned, wrong = scratch = into / "read", into / "cleaned", into / "wrong"
        inheritance = Inheritance(self.parent.corpus, self.text) if self.parent else None
        replayed = inheritance.replayed() if inheritance and not self.has_links else []
        read = write_shards(raw, progress(chain(self.text.rows(), replayed), "Reading", "pairs")) - len(
            replayed
        )
        rules = self.rules or self._fitting_rules(
            spread_sample(map(Raw._make, read_shards(raw)), read, _RULES_SAMPLE)
        )
        write_json(into / "rules.json", [side.model_dump() for side in rules])

        from beam_jobs.launch import run_job
        from beam_jobs.prepare import CleanPairs

        run_job("Cleaning", CleanPairs(raw, rules, cleaned), raw, cleaned, context.beam_options)
        if write_shards(wrong, find_wrong(self.text.data, _judged(raw, cleaned) if self.filters else ())):
            write_listing(into / Corpus.FILTERED, self.text.data, wrong)
        with (into / "dropped.tsv").open("w", encoding="utf-8") as dropped:
            sorter = Sorter(self.text, Splitter(rules[0]), dropped)
            if sorter.missing:
                ledger = Ledger.load(context.workdir / LEDGER)
                if self.parent:
                    ledger.follow(self.parent.ledger)
                sorter.hold_out(_rows(raw, cleaned, wrong), ledger)
                ledger.save(context.workdir / LEDGER)
            train = write_shards(into / "train", sorter.training_pairs(_rows(raw, cleaned, wrong)))
        write_shards(into / "raw", _as_given(raw, into / "train"))
        _write_array(into / "units.json", self.text.each_unit())
        write_json(into / "memory_only.json", sorter.memory_only)
        if inheritance:
            inheritance.pass_on(into, sorter.splits, read_wrong(wrong))
        for split, pairs in sorter.splits.items():
            write_json(into / f"{split}.json", pairs)
        warnings = [*self._suspicions(raw), *sorter.warnings()]
        if train < _TINY and not self.parent:
            warnings.append(
                f"Only {train} pairs are left to train on. "
                "The vocabulary shrinks to fit, and translations will be poor."
            )
        letters = {name: side.letters for name, side in zip(_SIDES, rules, strict=True) if side.letters}
        if self.letters is not None and set(self.letters) != set().union(*letters.values()):
            warnings.append("--letters has no effect: a model that is fine-tuned keeps its parent's.")
        for shards in scratch:
            remove(shards)
        lost = sorter.reasons.total()
        counts = {"read": read, "kept": read - lost, "dropped": lost, "train": train}
        counts |= {"replayed": sorter.replayed} if inheritance else {}
        sizes = {split: len(pairs) for split, pairs in sorter.splits.items()}
        return {
            **({"parent": self.parent.name} if self.parent else {}),
            **({"letters": letters} if letters else {}),
            "pairs": {**counts, **sizes},
            "dropped": sorter.reasons,
            "overlap": sorter.overlap,
            "warnings": warnings,
        }

    def _fitting_rules(self, sample: list[Raw]) -> tuple[TextRules, TextRules]:
        sides = [row.source for row in sample], [row.target for row in sample]
        letters: Sequence[str | None] = (
            letters_by_side(self.letters, sides)
            if self.letters and not self.has_links
            else [self.letters] * 2
        )
        source, target = (
            rules_for(language, self.text.data.pretokenized, side, not self.has_links, signs)
            for language, side, signs in zip(self.text.languages, sides, letters, strict=True)
        )
        return source, target

    def _suspicions(self, raw: Path) -> list[str]:
        shards = (
            [Pair(*pair) for origin, *pair in read_shard(raw, name) if not origin]
            for name in shard_names(raw)
        )
        return suspicions(shards, self.text.languages)


@dataclass(frozen=True)
class Subset(Component[Corpus]):
    """A corpus with fewer training pairs, and the same dev and test text."""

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


@dataclass(frozen=True)
class Refresh(Component[Corpus]):
    """A trained model's corpus, with a new test set and new contexts. Training read neither."""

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


def _pairs(raw: Path, cleaned: Path) -> Iterator[tuple[Raw, Cleaned]]:
    return zip(map(Raw._make, read_shards(raw)), map(Cleaned._make, read_shards(cleaned)), strict=True)


def _judged(raw: Path, cleaned: Path) -> Iterator[tuple[int, Raw]]:
    rows = enumerate(_pairs(raw, cleaned))
    return ((number, row) for number, (row, pair) in rows if not (pair.problem or row.origin == REPLAYED))


def _rows(raw: Path, cleaned: Path, wrong: Path) -> Iterator[Row]:
    remaining = read_wrong(wrong)
    coming = next(remaining, None)
    for number, pair in enumerate(_pairs(raw, cleaned)):
        if coming and coming.number == number:
            yield Row(*pair, coming.reason)
            coming = next(remaining, None)
        else:
            yield Row(*pair, None)


def _write_array(path: Path, rows: Iterable[object]) -> None:
    """As JSON, a row at a time."""
    with path.open("w", encoding="utf-8") as file:
        parts = ("," * bool(n) + json.dumps(row, ensure_ascii=False) + "\n" for n, row in enumerate(rows))
        file.writelines(chain("[", parts, "]\n"))


def _as_given(raw: Path, train: Path) -> Iterator[tuple[int, str, str]]:
    numbered = enumerate(map(Raw._make, read_shards(raw)))
    for sentences in map(Sentences._make, read_shards(train)):
        row = next(row for number, row in numbered if number == sentences.number)
        yield row.origin, row.source, row.target
