"""The lasting part of a work directory: every training, with all that it needs to go on without the cache.

    trained/NAME/training.json   what was asked for, and where the rest lies
    trained/NAME/start/          its codec and preorderer
    trained/NAME/epochs-N/       a finished model
    trained/corpus-DIGEST/       the text of one or more trainings
    trained/current.json         the models of the last run that trained or found any
    trained/pushed-DIGEST.json   likewise, those of each run that pushed
    checkpoints/NAME.npz

Each training has its own record, so damage to one file hides no other model.
"""

from collections.abc import Iterable, Iterator, Mapping
from os.path import relpath
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pipelines.artifacts import Artifact, Corpus, Facts, Model, digest_of, seal
from pipelines.config.run import Config, usual_epochs
from pipelines.store.layout import CHECKPOINTS, TRAINED
from pipelines.store.recipe import Recipe
from pipelines.store.records import read_record, write_record
from reorder_tf.errors import InputError
from reorder_tf.preorder import Preorderer
from reorder_tf.runtime import migrations
from reorder_tf.runtime.progress import warn
from reorder_tf.runtime.storage import (
    DamageError,
    atomic,
    remove,
)
from reorder_tf.text.codec import Codec

FORMAT = 2  # Of a training's record.
_RECORD, _START, _CURRENT, _PUSHED = "training.json", "start", "current.json", "pushed-{:.12}.json"


class Training(BaseModel, frozen=True):
    """One network's course from its first step. Paths are relative to the work directory."""

    name: str
    recipe: Recipe
    usual_epochs: int | None  # The default when it began.
    corpus: str
    holds_out_test: bool  # If not, it has learnt from the pairs that would make a test set.
    sources: dict[str, str]  # The cache's artifacts that it began with, by stage.
    facts: Facts  # Theirs.


class Current(BaseModel, frozen=True):
    """What `export` and `--init-from` take."""

    config: dict[str, Any]
    models: list[str]
    corpus: str


class ModelIndex:
    """Whoever writes to it has claimed the work directory."""

    def __init__(self, workdir: Path) -> None:
        self.workdir = workdir.absolute()
        self._home = self.workdir / TRAINED

    def trainings(self) -> Iterator[Training]:
        for path in sorted(self._home.glob(f"[!.]*/{_RECORD}")):
            try:
                yield read_record(path, Training, FORMAT, migrations.TRAINING)
            except DamageError:
                warn(f"{path} is damaged, so a run may not find the models beside it.")

    def find(self, recipe: Recipe, needs_test: bool) -> list[Training]:
        """The trainings that meet `recipe` and have something to show. Those with a model come first."""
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
        """Enters a new training, given the artifact of each stage that prepared it."""
        ordering, records = sources["preorder"], sources["records"]
        # With these in its name, a checkpoint never meets another codec or preorderer.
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
        """Records a training, with copies of the codec and the preorderer in those directories."""
        start = self._home / training.name / _START
        with atomic(start, durable=True) as partial:
            partial.mkdir()
            Codec.load(codec).save(partial)
            Preorderer.load(preorderer).save(partial)
            seal(partial, {})
            remove(start)
        write_record(self.record(training), training, FORMAT)

    def record(self, training: Training) -> Path:
        return self._home / training.name / _RECORD

    def start(self, training: Training) -> Model:
        """A directory with its codec and preorderer."""
        return self._start(training) or self.models(training)[0]

    def checkpoint(self, training: Training) -> Path:
        return self.workdir / CHECKPOINTS / f"{training.name}.npz"

    def place(self, training: Training, epochs: int | None, minutes: float | None = None) -> Path:
        """Where its model of at most that many epochs and minutes lies, or will lie."""
        whole = self._home / training.name / f"epochs-{epochs or 'planned'}"
        return (
            whole.with_name(f"{whole.name}-minutes-{minutes:g}") if minutes and not whole.exists() else whole
        )

    def models(self, training: Training) -> list[Model]:
        """Its finished, undamaged ones."""
        return _sealed((self._home / training.name).glob("epochs-*"))

    def every_model(self) -> list[Model]:
        """Also those whose training has no record."""
        return _sealed(path.parent for path in self._home.glob("[!.]*/[!.]*/model.keras"))

    def keep(self, corpus: Corpus) -> str:
        """Copies a corpus out of the cache, and returns where it lies."""
        return self.relative(corpus.copied(self._home / f"corpus-{corpus.digest[:12]}").path)

    def relative(self, path: Path) -> str:
        return Path(relpath(path, self.workdir)).as_posix()

    @property
    def current(self) -> Current | None:
        return _run_in(self._home / _CURRENT)

    def make_current(self, current: Current) -> None:
        write_record(self._home / _CURRENT, current)

    def keep_settings(self, config: Config) -> None:
        """Later exports start from the settings of this one, but go where the run's went."""
        if current := self.current:
            own = {key: value for key, value in config.stored.items() if key not in ("workdir", "export_dir")}
            self.make_current(current.model_copy(update={"config": current.config | own}))

    def record_of(self, config: Config, corpus: Corpus, models: Iterable[Model]) -> Current:
        """What lasts of a run."""
        paths = [self.relative(model.path) for model in models]
        return Current(config=config.stored, models=paths, corpus=self.keep(corpus))

    def pushed(self, networks: str) -> Current | None:
        """The run that pushed a version with these `Origin.networks`."""
        return _run_in(self._home / _PUSHED.format(networks))

    def note_push(self, networks: str, run: Current) -> None:
        write_record(self._home / _PUSHED.format(networks), run)

    def open(self, path: str, kind: type[Any]) -> Any:
        """A model or a corpus that a record names."""
        if not (found := kind.sealed(self.workdir / path)):
            raise InputError(f"{self.workdir / path} is missing or damaged. Repeat its `reorder-tf run`.")
        return found

    def _start(self, training: Training) -> Model | None:
        return Model.sealed(self._home / training.name / _START)


def _run_in(path: Path) -> Current | None:
    return read_record(path, Current) if path.exists() else None


def _sealed(paths: Iterable[Path]) -> list[Model]:
    return [model for path in sorted(paths) if (model := Model.sealed(path))]
