"""The lasting part of a work directory: every training, with all that it needs to go on without the cache.

    trained/NAME/training.json   what was asked for, and where the rest lies
    trained/NAME/start/          its codec and preorderer
    trained/NAME/epochs-N/       a finished model
    trained/corpus-DIGEST/       the text of one or more trainings
    trained/current.json         the models of the last run that trained or found any
    checkpoints/NAME.npz

Each training has its own record, so damage to one file hides no other model.
"""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from pipelines.artifacts import Corpus, Facts, Model, seal
from pipelines.store.recipe import Recipe
from pipelines.store.workdir import CHECKPOINTS, TRAINED
from reorder_tf.errors import InputError
from reorder_tf.preorder import Preorderer
from reorder_tf.runtime.progress import warn
from reorder_tf.runtime.storage import (
    DamageError,
    atomic,
    check_format,
    read_json,
    reading,
    remove,
    write_json,
)
from reorder_tf.text.codec import Codec

FORMAT = 1
_RECORD, _START, _CURRENT = "training.json", "start", "current.json"
Record = TypeVar("Record", bound=BaseModel)


class Training(BaseModel, frozen=True):
    """One network's course from its first step. Paths are relative to the work directory."""

    name: str
    recipe: Recipe
    usual_epochs: int | None  # The default when it began.
    corpus: str
    holds_out_test: bool  # If not, it has learnt from the pairs that would make a test set.
    sources: dict[str, str]  # The cache's artifacts that it began with, by stage.
    facts: Facts  # Theirs.
    adopted: list[str] = []  # Models that lie where a work directory of format 1 had them.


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
                yield read_record(path, Training)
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

    def begin(self, training: Training, codec: Path, preorderer: Path) -> None:
        """Records a training, with copies of the codec and the preorderer in those directories."""
        start = self._home / training.name / _START
        with atomic(start, durable=True) as partial:
            partial.mkdir()
            Codec.load(codec).save(partial)
            Preorderer.load(preorderer).save(partial)
            seal(partial, {})
            remove(start)
        write_record(start.with_name(_RECORD), training)

    def start(self, training: Training) -> Model:
        """A directory with its codec and preorderer."""
        return self._start(training) or self.models(training)[0]

    def checkpoint(self, training: Training) -> Path:
        return self.workdir / CHECKPOINTS / f"{training.name}.npz"

    def place(self, training: Training, epochs: int | None, minutes: float | None = None) -> Path:
        """Where its model of at most that many epochs and minutes lies, or will lie."""
        for model in self._sealed([self.workdir / path for path in training.adopted]):
            if model.facts["train"]["epochs"] == epochs:
                return model.path
        whole = self._home / training.name / f"epochs-{epochs or 'planned'}"
        return (
            whole.with_name(f"{whole.name}-minutes-{minutes:g}") if minutes and not whole.exists() else whole
        )

    def models(self, training: Training) -> list[Model]:
        """Its finished, undamaged ones."""
        own = sorted((self._home / training.name).glob("epochs-*"))
        return self._sealed([*(self.workdir / path for path in training.adopted), *own])

    def keep(self, corpus: Corpus) -> str:
        """Copies a corpus out of the cache, and returns where it lies."""
        path = self._home / f"corpus-{corpus.digest[:12]}"
        if not Corpus.sealed(path):
            with atomic(path, durable=True) as partial:
                shutil.copytree(corpus.path, partial)
                remove(path)
        return self.relative(path)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.workdir).as_posix()

    @property
    def current(self) -> Current | None:
        return read_record(self._home / _CURRENT, Current) if (self._home / _CURRENT).exists() else None

    def make_current(self, current: Current) -> None:
        write_record(self._home / _CURRENT, current)

    def open(self, path: str, kind: type[Any]) -> Any:
        """A model or a corpus that a record names."""
        if not (found := kind.sealed(self.workdir / path)):
            raise InputError(f"{self.workdir / path} is missing or damaged. Repeat its `reorder-tf run`.")
        return found

    def _start(self, training: Training) -> Model | None:
        return Model.sealed(self._home / training.name / _START)

    def _sealed(self, paths: Sequence[Path]) -> list[Model]:
        return [model for path in paths if (model := Model.sealed(path))]


def read_record(path: Path, kind: type[Record]) -> Record:
    with reading(path):
        stored = read_json(path)
        check_format(stored.pop("format"), FORMAT, path)
        return kind.model_validate(stored)


def write_record(path: Path, record: BaseModel) -> None:
    write_json(path, {"format": FORMAT, **record.model_dump(mode="json")}, durable=True)
