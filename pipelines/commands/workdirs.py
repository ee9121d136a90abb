"""The work directories that `serve` and `translate` are given, for examples and for publishing."""

from collections.abc import Sequence
from pathlib import Path

from pipelines import running
from pipelines.reports.verdict import is_poor
from pipelines.store.approved import Approved
from pipelines.store.finished_run import FinishedRun
from pipelines.store.layout import SUMMARY
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import Unit
from reorder_tf.lexicon.word_table import SOURCE, TARGET, WordTable
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.storage import read_json, reading
from reorder_tf.server.concordance import Concordance, PairIndex
from reorder_tf.server.corrections import Approval
from reorder_tf.text.languages import fit
from reorder_tf.text.rules import Splitter


class Workdir:
    """One with a finished run."""

    def __init__(self, path: Path) -> None:
        config = FinishedRun(path).config
        self.path, self.name, self.languages = path, config.base_path.name, config.languages
        self._indexed: tuple[PairIndex, WordTable] | None = None

    def side_for(self, name: str, languages: Sequence[str]) -> int | None:
        """The side of its corpus that a model translates from, or None if that has other languages."""
        for side, ours in (SOURCE, self.languages), (TARGET, self.languages[::-1]):
            if None not in map(fit, ours, languages):
                return side
        return SOURCE if name == self.name and not all(self.languages) else None

    def concordance(self) -> Concordance:
        """With today's corrections and terms. The corpus is indexed again only if it has changed."""
        corpus, approved = FinishedRun(self.path).corpus, Approved.stored(self.path)
        pairs = list(
            dict.fromkeys((unit.source, unit.target) for unit in approved.not_forgotten(corpus.remembered()))
        )
        if not self._indexed or self._indexed[0].pairs != pairs:
            say(f"Indexing {len(pairs):,} pairs of {self.path} for the examples.")
            splitters, sample = list(map(Splitter, corpus.rules)), corpus.sample(50_000)
            table = WordTable.learn([(row.source, row.target) for row in sample], splitters)
            self._indexed = PairIndex(pairs, splitters), table
        corrections = [(unit.source, unit.target) for layer in approved.corrections for unit in layer]
        return Concordance(*self._indexed, corrections, [*approved.glossary, *approved.dictionary])

    def is_poor(self) -> bool:
        """The verdict of its last run."""
        with reading(self.path):
            return (self.path / SUMMARY).exists() and is_poor(read_json(self.path / SUMMARY))

    def publish(self, base_path: Path, added: Sequence[Approval], withdrawn: Sequence[Approval]) -> None:
        """Pushes the model that is being served again, with these changes to its corrections."""
        units = ([Unit(*pair) for pair in pairs] for pairs in (added, withdrawn))
        running.publish_corrections(self.path, base_path, *units)


def best_for(workdirs: Sequence[Workdir], name: str, languages: Sequence[str]) -> tuple[Workdir, int] | None:
    """The work directory for a model, and its `side_for` it. One with the model's `name` comes first."""
    fitting = [(one, side) for one in workdirs if (side := one.side_for(name, languages)) is not None]
    return min(fitting, key=lambda found: (found[1], found[0].name != name), default=None)


def mismatch(workdir: Workdir, model: Path) -> InputError:
    """For a work directory that fits no model."""
    languages = " and ".join(language or "an unnamed language" for language in workdir.languages)
    return InputError(
        f"{workdir.path} is for {languages}, and no model in {model} is. Give another --workdir."
    )
