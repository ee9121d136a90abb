"""The corpus stage: clean pairs with stable numbers, the splits, and each dropped line with its reason."""

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pipelines.artifacts import MANIFEST, Corpus, Facts
from pipelines.corpus.filtering import find_wrong_on_beam, read_wrong, write_listing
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

_RULES_SAMPLE = 20_000
_FEW_PAIRS = 1000  # A run on fewer gets a warning.
_SIDES = ("source", "target")


class _Scratch(NamedTuple):
    """Folders of shards that the stage needs only while it runs. A corpus may not fit in memory."""

    raw: Path  # Every pair as it was read.
    cleaned: Path  # The same pairs as words, row for row.
    filtering: Path
    wrong: Path  # Those that the filter leaves out.

    def pairs(self) -> Iterator[tuple[Raw, Cleaned]]:
        raw, cleaned = read_shards(self.raw), read_shards(self.cleaned)
        return zip(map(Raw._make, raw), map(Cleaned._make, cleaned), strict=True)

    def to_filter(self) -> Iterator[tuple[int, Raw]]:
        """The numbered pairs that cleaning has passed, except those of a parent."""
        for number, (raw, pair) in enumerate(self.pairs()):
            if not (pair.problem or raw.origin == REPLAYED):
                yield number, raw

    def rows(self) -> Iterator[Row]:
        """Each pair with the filter's reason against it, if there is one."""
        remaining = read_wrong(self.wrong)
        next_wrong = next(remaining, None)
        for number, pair in enumerate(self.pairs()):
            if next_wrong and next_wrong.number == number:
                yield Row(*pair, next_wrong.reason)
                next_wrong = next(remaining, None)
            else:
                yield Row(*pair, None)


@dataclass(frozen=True)
class CleanCorpus(Component[Corpus]):
    """Reads the user's files, cleans and filters their pairs, and sorts them into train, dev and test."""

    stage, output = "corpus", Corpus

    text: GivenText
    rules: tuple[TextRules, TextRules] | None = None  # Those of a model that is continued or fine-tuned.
    parent: Parent | None = None  # The model that is fine-tuned. Some of its pairs are trained on again.
    # Given links number the words of the user's pairs. So no words are learnt, and no pairs are added.
    has_links: bool = False
    letters: str | None = None  # None if they are to be learnt.
    filters: bool = True

    def build(self, into: Path, context: Context) -> Facts:
        from beam_jobs.launch import run_job
        from beam_jobs.prepare import CleanPairs

        scratch = _Scratch(into / "read", into / "cleaned", into / "filtering", into / "wrong")
        inheritance = Inheritance(self.parent.corpus, self.text) if self.parent else None
        replayed = inheritance.replayed() if inheritance and not self.has_links else []
        rows = progress(chain(self.text.rows(), replayed), "Reading", "pairs")
        read = write_shards(scratch.raw, rows) - len(replayed)

        rules = self.rules or self._learn_rules(scratch.raw, read)
        write_json(into / "rules.json", [side.model_dump() for side in rules])
        cleaning = CleanPairs(scratch.raw, rules, scratch.cleaned)
        run_job("Cleaning", cleaning, scratch.raw, scratch.cleaned, context.beam_options)

        if self.filters:
            wrong = find_wrong_on_beam(
                self.text.data, scratch.to_filter(), scratch.filtering, context.beam_options
            )
            if write_shards(scratch.wrong, wrong):
                write_listing(into / Corpus.FILTERED, self.text.data, scratch.wrong)

        with (into / "dropped.tsv").open("w", encoding="utf-8") as dropped:
            sorter = Sorter(self.text, Splitter(rules[0]), dropped)
            if sorter.missing:
                self._hold_out(sorter, scratch.rows(), context.workdir)
            train = write_shards(into / "train", sorter.training_pairs(scratch.rows()))
        write_shards(into / "raw", _training_pairs_as_given(scratch.raw, into / "train"))
        _write_array(into / "units.json", self.text.each_unit())
        write_json(into / "memory_only.json", sorter.memory_only)
        if inheritance:
            inheritance.pass_on(into, sorter.splits, read_wrong(scratch.wrong))
        for split, pairs in sorter.splits.items():
            write_json(into / f"{split}.json", pairs)

        letters = {name: side.letters for name, side in zip(_SIDES, rules, strict=True) if side.letters}
        warnings = list(self._warnings(scratch.raw, sorter, train, letters))
        for shards in scratch:
            remove(shards)
        return {
            **({"parent": self.parent.name} if self.parent else {}),
            **({"letters": letters} if letters else {}),
            "pairs": self._counts(sorter, read, train),
            "dropped": sorter.reasons,
            "overlap": sorter.overlap,
            "warnings": warnings,
        }

    def _learn_rules(self, raw: Path, size: int) -> tuple[TextRules, TextRules]:
        sample = spread_sample(map(Raw._make, read_shards(raw)), size, _RULES_SAMPLE)
        sides = [row.source for row in sample], [row.target for row in sample]
        letters: Sequence[str | None] = [self.letters, self.letters]
        if self.letters and not self.has_links:
            letters = letters_by_side(self.letters, sides)
        pretokenized = self.text.data.pretokenized
        source, target = (
            rules_for(language, pretokenized, side, learns_words=not self.has_links, letters=signs)
            for language, side, signs in zip(self.text.languages, sides, letters, strict=True)
        )
        return source, target

    def _hold_out(self, sorter: Sorter, rows: Iterator[Row], workdir: Path) -> None:
        """Takes dev or test pairs from the corpus. The ledger keeps that choice the same from run to run."""
        ledger = Ledger.load(workdir / LEDGER)
        if self.parent:
            ledger.follow(self.parent.ledger)
        sorter.hold_out(rows, ledger)
        ledger.save(workdir / LEDGER)

    def _counts(self, sorter: Sorter, read: int, train: int) -> dict[str, int]:
        dropped = sorter.reasons.total()
        counts = {"read": read, "kept": read - dropped, "dropped": dropped, "train": train}
        if self.parent:
            counts["replayed"] = sorter.replayed
        return counts | {split: len(pairs) for split, pairs in sorter.splits.items()}

    def _warnings(self, raw: Path, sorter: Sorter, train: int, letters: dict[str, str]) -> Iterator[str]:
        main_corpus = (
            [Pair(*pair) for origin, *pair in read_shard(raw, name) if origin == 0]
            for name in shard_names(raw)
        )
        yield from suspicions(main_corpus, self.text.languages)
        yield from sorter.warnings()
        if train < _FEW_PAIRS and not self.parent:
            yield (
                f"Only {train} pairs are left to train on. "
                "The vocabulary shrinks to fit, and translations will be poor."
            )
        if self.letters is not None and set(self.letters) != set("".join(letters.values())):
            yield "--letters has no effect: a model that is fine-tuned keeps its parent's."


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
        # The warnings of overlap were about the old test set.
        others = [warning for warning in facts.get("warnings", ()) if not warning.endswith(FLATTERED)]
        warnings = [*others, *overlap_warnings(overlap, pairs)]
        return {**facts, "pairs": pairs, "overlap": overlap, "warnings": warnings}


def _write_array(path: Path, rows: Iterable[object]) -> None:
    """Writes a JSON array a row at a time, so that the rows need not fit in memory."""
    with path.open("w", encoding="utf-8") as file:
        parts = ("," * bool(n) + json.dumps(row, ensure_ascii=False) + "\n" for n, row in enumerate(rows))
        file.writelines(chain("[", parts, "]\n"))


def _training_pairs_as_given(raw: Path, train: Path) -> Iterator[tuple[int, str, str]]:
    numbered = enumerate(map(Raw._make, read_shards(raw)))
    for sentences in map(Sentences._make, read_shards(train)):
        row = next(row for number, row in numbered if number == sentences.number)
        yield row.origin, row.source, row.target
