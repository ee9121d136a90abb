"""What a work directory offers to others, whatever its format. Nothing here writes to it."""

from pathlib import Path

from pipelines.artifacts import Corpus, Model
from pipelines.config.run import Config
from pipelines.corpus.ledger import Ledger
from pipelines.store.migrations import inventory
from pipelines.store.model_index import ModelIndex
from pipelines.store.workdir import format_of
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import reading


class FinishedRun:
    """The last run in a work directory that got as far as a model. It needs no cache and no user's file."""

    def __init__(self, workdir: Path) -> None:
        if not workdir.exists():
            raise InputError(f"{workdir} does not exist.")
        self._index = ModelIndex(workdir)
        current = inventory.current_of(workdir) if format_of(workdir) == 1 else self._index.current
        if not current:
            raise InputError(f"{workdir} holds no finished model. Repeat its `reorder-tf run`.")
        self._current = current

    @property
    def models(self) -> list[Model]:
        return [self._index.open(path, Model) for path in self._current.models]

    @property
    def corpus(self) -> Corpus:
        return self._index.open(self._current.corpus, Corpus)

    @property
    def config(self) -> Config:
        with reading(self._index.workdir):
            return Config.model_validate(self._current.config)


def ledger_in(workdir: Path) -> Ledger:
    return inventory.ledger_of(workdir) if format_of(workdir) == 1 else Ledger.load(workdir)
