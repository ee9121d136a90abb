"""The work directories that `serve` and `translate` are given, for examples and for publishing."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pipelines import running
from pipelines.components.lexicon import lexicon_of
from pipelines.reports.verdict import is_poor
from pipelines.store.approved import Approved
from pipelines.store.finished_run import FinishedRun
from pipelines.store.layout import SUMMARY
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import Unit
from reorder_tf.lexicon.concordance import Concordance, PairIndex
from reorder_tf.lexicon.word_table import SOURCE, TARGET, WordTable
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.storage import read_json, reading
from reorder_tf.runtime.stores.address import Place, located
from reorder_tf.runtime.stores.copies import copy_of
from reorder_tf.server.corrections import Approval
from reorder_tf.server.models import Extras, find_models, languages_of
from reorder_tf.text.languages import fit
from reorder_tf.text.rules import Splitter


class _Workdir:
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
        pairs = list(dict.fromkeys(unit[:2] for unit in approved.not_forgotten(corpus.remembered())))
        if not self._indexed or self._indexed[0].pairs != pairs:
            say(f"Indexing {len(pairs):,} pairs of {self.path} for the examples.")
            self._indexed = PairIndex(pairs, list(map(Splitter, corpus.rules))), lexicon_of(self.path).words
        corrections = [unit[:2] for layer in approved.corrections for unit in layer]
        return Concordance(*self._indexed, corrections, [*approved.glossary, *approved.dictionary])

    def is_poor(self) -> bool:
        """The verdict of its last run."""
        with reading(self.path):
            return (self.path / SUMMARY).exists() and is_poor(read_json(self.path / SUMMARY))

    def publish(self, base_path: Path, added: Sequence[Approval], withdrawn: Sequence[Approval]) -> None:
        """Pushes the model that is being served again, with these changes to its corrections."""
        units = ([Unit(*pair) for pair in pairs] for pairs in (added, withdrawn))
        running.publish_corrections(self.path, base_path, *units)


class Workdirs:
    """Gives each model under `models` what its work directory adds. It refuses one that fits no model."""

    def __init__(self, paths: Sequence[Path], models: Path, shows_examples: bool) -> None:
        self._workdirs = list(map(_Workdir, paths))
        self._models, self._shows_examples = models, shows_examples
        exports = find_models(models).items()
        for workdir in self._workdirs:
            if all(workdir.side_for(name, languages_of(name, export)) is None for name, export in exports):
                languages = " and ".join(language or "an unnamed language" for language in workdir.languages)
                raise InputError(
                    f"{workdir.path} is for {languages}, and no model in {models} is. Give another --workdir."
                )

    def extras(self, name: str, export: Place, languages: tuple[str, str]) -> Extras:
        """From a work directory of the same direction if there is one, and best from one of that `name`."""
        fitting = [
            (one, side) for one in self._workdirs if (side := one.side_for(name, languages)) is not None
        ]
        if not fitting:
            return Extras()
        workdir, side = min(fitting, key=lambda found: (found[1], found[0].name != name))
        concordance = workdir.concordance() if self._shows_examples else None
        if side == TARGET:
            return Extras(concordance=concordance, side=side)
        has_versions = export != located(self._models)
        publish = partial(workdir.publish, copy_of(export.parent)) if has_versions else None
        return Extras(publish, concordance, side, workdir.is_poor())


def examples_from(workdir: Path, model: Path) -> Callable[[str], dict[str, Any]]:
    """A function that gives the examples for a text in the source language of `model`."""
    (name, export), *_ = find_models(model).items()
    extras = Workdirs([workdir], model, shows_examples=True).extras(name, export, languages_of(name, export))
    assert extras.concordance
    return partial(extras.concordance.examples, side=extras.side)
