"""The lasting part of a work directory: every training, with all it needs to continue without the cache.

    trained/NAME/training.json   what was asked for, and where the rest lies
    trained/NAME/start/          its tokenizer and preorderer
    trained/NAME/epochs-N/       a finished model
    trained/corpus-DIGEST/       the text of one or more trainings
    trained/current.json         the models of the last run that trained or found any
    trained/pushed-DIGEST.json   the models of each run that pushed a version
    checkpoints/NAME.npz

Each training has a separate record, so damage to one file hides no other model.
"""

from collections.abc import Iterable, Iterator, Mapping
from os.path import relpath
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pipelines.artifacts import Artifact, Corpus, Facts, Model, digest_of, write_manifest
from pipelines.config.run import Config, usual_epochs
from pipelines.store.layout import CHECKPOINTS, TRAINED
from pipelines.store.recipe import Recipe
from reorder_tf.errors import InputError
from reorder_tf.preorder import Preorderer
from reorder_tf.runtime import migrations
from reorder_tf.runtime.progress import warn
from reorder_tf.runtime.storage import (
    DamageError,
    atomic,
    load_record,
    remove,
    save_record,
)
from reorder_tf.text.codec import Codec

FORMAT = 2  # Of a training's record.
_RECORD, _START, _CURRENT, _PUSHED = "training.json", "start", "current.json", "pushed-{:.12}.json"
_PLACES = ("workdir", "export_dir")


class Training(BaseModel, frozen=True):
    """The training of one network, however often it is continued. Paths start at the work directory."""

    name: str
    recipe: Recipe
    usual_epochs: int | None  # The default number of epochs when it began.
    corpus: str
    holds_out_test: bool  # False if the user gave a test set, so that no pairs were held out for one.
    sources: dict[str, str]  # The cache's artifacts that it began with, by stage.
    facts: Facts  # The facts of those artifacts.


class RunRecord(BaseModel, frozen=True):
    """A run's settings, models and corpus: what `export` and `--init-from` need."""

    config: dict[str, Any]
    models: list[str]
    corpus: str


class ModelIndex:
    """Finds and records a work directory's trainings. Claim the directory before writing to it."""

    def __init__(self, workdir: Path) -> None:
        self.workdir = workdir.absolute()
        self._home = self.workdir / TRAINED

    def trainings(self) -> Iterator[Training]:
        for path in sorted(self._home.glob(f"[!.]*/{_RECORD}")):
            try:
                yield load_record(path, Training, FORMAT, migrations.TRAINING)
            except DamageError:
                warn(f"{path} is damaged, so a run may not find the models beside it.")

    def find(self, recipe: Recipe, needs_test: bool) -> list[Training]:
        """The trainings that meet `recipe` and have a model or, failing that, a checkpoint, best first."""
        found = [
            training
            for training in self.trainings()
            if recipe.is_met_by(training.recipe)
            and (training.holds_out_test or not needs_test)
            and (self.models(training) or (self.checkpoint(training).exists() and self._start(training)))
        ]
        return sorted(found, key=lambda training: not self.models(training))

    def begin(
        self, recipe: Recipe, corpus: Corpus, holds_out_test: bool, sources: Mapping[str, Artifact]
    ) -> Training:
        """Records a new training. `sources` has the artifact of each stage that prepared it."""
        ordering, records = sources["preorder"], sources["records"]
        # The name depends on these, so a checkpoint never resumes with another tokenizer or preorderer.
        key = digest_of([recipe.model_dump(), holds_out_test, ordering.digest, records.digest])
        training = Training(
            name=f"{recipe.resolved['model.variant']}-{key[:12]}",
            recipe=recipe,
            usual_epochs=usual_epochs(recipe.preset),
            corpus=self.keep(corpus),
            holds_out_test=holds_out_test,
            sources={stage: self.relative(artifact.path) for stage, artifact in sources.items()},
            facts={**ordering.facts, **records.facts},
        )
        self.enter(training, records.path, ordering.path)
        return training

    def enter(self, training: Training, codec: Path, preorderer: Path) -> None:
        """Records a training, and copies the tokenizer and preorderer from the given directories."""
        start = self._home / training.name / _START
        with atomic(start, durable=True) as partial:
            partial.mkdir()
            Codec.load(codec).save(partial)
            Preorderer.load(preorderer).save(partial)
            write_manifest(partial, {})
            remove(start)
        save_record(self.record(training), training, FORMAT)

    def record(self, training: Training) -> Path:
        return self._home / training.name / _RECORD

    def start(self, training: Training) -> Model:
        """A directory that holds the training's tokenizer and preorderer."""
        return self._start(training) or self.models(training)[0]

    def checkpoint(self, training: Training) -> Path:
        return self.workdir / CHECKPOINTS / f"{training.name}.npz"

    def place(self, training: Training, epochs: int | None, minutes: float | None = None) -> Path:
        """The directory for the training's model of that many `epochs`, under a limit of `minutes`."""
        whole = self._home / training.name / f"epochs-{epochs or 'planned'}"
        return (
            whole.with_name(f"{whole.name}-minutes-{minutes:g}") if minutes and not whole.exists() else whole
        )

    def models(self, training: Training) -> list[Model]:
        """The training's finished, undamaged models."""
        return _intact((self._home / training.name).glob("epochs-*"))

    def every_model(self) -> list[Model]:
        """All undamaged models, even those whose training has no record."""
        return _intact(path.parent for path in self._home.glob("[!.]*/[!.]*/model.keras"))

    def keep(self, corpus: Corpus) -> str:
        """Copies a corpus out of the cache, and returns the copy's relative path."""
        return self.relative(corpus.copied(self._home / f"corpus-{corpus.digest[:12]}").path)

    def relative(self, path: Path) -> str:
        return Path(relpath(path, self.workdir)).as_posix()

    @property
    def current(self) -> RunRecord | None:
        return _run_in(self._home / _CURRENT)

    def make_current(self, current: RunRecord) -> None:
        save_record(self._home / _CURRENT, current)

    def keep_settings(self, config: Config) -> None:
        """Saves an export's settings for later exports, except for the directories that it names."""
        if current := self.current:
            settings = {key: value for key, value in config.stored.items() if key not in _PLACES}
            self.make_current(current.model_copy(update={"config": current.config | settings}))

    def record_of(self, config: Config, corpus: Corpus, models: Iterable[Model]) -> RunRecord:
        """Makes the record of a run, and keeps a copy of its corpus."""
        paths = [self.relative(model.path) for model in models]
        return RunRecord(config=config.stored, models=paths, corpus=self.keep(corpus))

    def pushed(self, networks: str) -> RunRecord | None:
        """The run that pushed a version with this `Provenance.networks`."""
        return _run_in(self._home / _PUSHED.format(networks))

    def note_push(self, networks: str, run: RunRecord) -> None:
        save_record(self._home / _PUSHED.format(networks), run)

    def open(self, path: str, kind: type[Any]) -> Any:
        """Opens the model or corpus at a `path` that a record names."""
        if not (found := kind.intact(self.workdir / path)):
            raise InputError(f"{self.workdir / path} is missing or damaged. Repeat its `reorder-tf run`.")
        return found

    def _start(self, training: Training) -> Model | None:
        return Model.intact(self._home / training.name / _START)


def _run_in(path: Path) -> RunRecord | None:
    return load_record(path, RunRecord) if path.exists() else None


def _intact(paths: Iterable[Path]) -> list[Model]:
    return [model for path in sorted(paths) if (model := Model.intact(path))]
