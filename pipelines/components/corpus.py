"""The corpus stage: clean pairs with stable numbers, the splits, and each dropped line with its reason."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pipelines.artifacts import Corpus, Facts
from pipelines.corpus.filtering import WrongPairs
from pipelines.corpus.given_text import REPLAYED, GivenText, Raw
from pipelines.corpus.inheritance import Inheritance, Parent
from pipelines.corpus.ledger import Ledger
from pipelines.corpus.splitting import Sorter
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
        raw, cleaned = into / "read", into / "cleaned"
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
        wrong = WrongPairs(self.text.data, _judged(raw, cleaned) if self.filters else ())
        if wrong.reasons:
            wrong.write(into / Corpus.FILTERED)
        with (into / "dropped.tsv").open("w", encoding="utf-8") as dropped:
            sorter = Sorter(self.text, Splitter(rules[0]), wrong, dropped)
            if sorter.missing:
                ledger = Ledger.load(context.workdir / LEDGER)
                if self.parent:
                    ledger.follow(self.parent.ledger)
                sorter.hold_out(_rows(raw, cleaned), ledger)
                ledger.save(context.workdir / LEDGER)
            train = write_shards(into / "train", sorter.training_pairs(_rows(raw, cleaned)))
        write_shards(into / "raw", _as_given(raw, into / "train"))
        write_json(into / "units.json", self.text.units)
        write_json(into / "memory_only.json", sorter.memory_only)
        if inheritance:
            inheritance.pass_on(into, sorter.splits, wrong.reasons)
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
        remove(raw)
        remove(cleaned)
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


def _rows(raw: Path, cleaned: Path) -> Iterator[tuple[Raw, Cleaned]]:
    return zip(map(Raw._make, read_shards(raw)), map(Cleaned._make, read_shards(cleaned)), strict=True)


def _judged(raw: Path, cleaned: Path) -> Iterator[tuple[int, Raw]]:
    rows = enumerate(_rows(raw, cleaned))
    return ((number, row) for number, (row, pair) in rows if not (pair.problem or row.origin == REPLAYED))


def _as_given(raw: Path, train: Path) -> Iterator[tuple[int, str, str]]:
    numbered = enumerate(map(Raw._make, read_shards(raw)))
    for sentences in map(Sentences._make, read_shards(train)):
        row = next(row for number, row in numbered if number == sentences.number)
        yield row.origin, row.source, row.target
