"""The corpus stage: clean pairs with stable numbers, the splits, and each dropped line with its reason."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pipelines.artifacts import Corpus, Facts
from pipelines.corpus.filtering import find_wrong, read_wrong, write_listing
from pipelines.corpus.given_text import REPLAYED, GivenText, Raw
from pipelines.corpus.inheritance import Inheritance, Parent
from pipelines.corpus.ledger import Ledger
from pipelines.corpus.splitting import Row, Sorter
from pipelines.runner import Component, Context
from pipelines.store.layout import LEDGER
from reorder_tf.data.cleaning import Cleaned
from reorder_tf.data.shards import Sentences, read_shard, read_shards, shard_names, write_shards
from reorder_tf.data.suspicions import suspicions
from reorder_tf.formats.pairs import Pair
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
    has_links: bool = False  # The user's own count characters as words, and cover no replayed pair.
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

        from beam_jobs.clean import CleanPairs
        from beam_jobs.launch import run_job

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
        letters = {side: own.letters for side, own in zip(_SIDES, rules, strict=True) if own.letters}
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
            rules_for(language, self.text.data.pretokenized, side, not self.has_links, own)
            for language, side, own in zip(self.text.languages, sides, letters, strict=True)
        )
        return source, target

    def _suspicions(self, raw: Path) -> list[str]:
        shards = (
            [Pair(*pair) for origin, *pair in read_shard(raw, name) if not origin]
            for name in shard_names(raw)
        )
        return suspicions(shards, self.text.languages)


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
