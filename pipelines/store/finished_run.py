"""Reads a work directory's models for `export`, `--init-from` and the like, and never writes to it."""

from pathlib import Path

from pipelines.artifacts import Corpus, Model
from pipelines.config.run import Config
from pipelines.corpus.ledger import Ledger
from pipelines.store import migrations
from pipelines.store.layout import LEDGER, fetch_lasting
from pipelines.store.model_index import ModelIndex, RunRecord
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import reading
from reorder_tf.runtime.stores.address import located


class FinishedRun:
    """The last run in a work directory that produced a model. It needs neither the cache nor the inputs."""

    def __init__(self, workdir: Path, record: RunRecord | None = None) -> None:
        """Given the `record` of an earlier run, it opens that run instead."""
        if not located(workdir).exists():
            raise InputError(f"{workdir} does not exist.")
        fetch_lasting(workdir)
        self.index = ModelIndex(migrations.readable(workdir))
        if not (current := record or self.index.current):
            raise InputError(f"{workdir} holds no finished model. Repeat its `reorder-tf run`.")
        self._current = current

    @property
    def models(self) -> list[Model]:
        return [self.index.open(path, Model) for path in self._current.models]

    @property
    def corpus(self) -> Corpus:
        return self.index.open(self._current.corpus, Corpus)

    @property
    def config(self) -> Config:
        with reading(self.index.workdir):
            return Config.model_validate(self._current.config)

    @property
    def ledger(self) -> Ledger:
        return Ledger.load(self.index.workdir / LEDGER)
