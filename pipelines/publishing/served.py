"""Finds the networks behind the version being served, so that corrections reach it without a new model."""

from contextlib import suppress
from pathlib import Path

from pipelines.config.run import Config
from pipelines.store import migrations
from pipelines.store.approved import Approved
from pipelines.store.finished_run import FinishedRun
from pipelines.store.layout import fetch_lasting
from pipelines.store.model_index import ModelIndex
from pipelines.store.origin import Origin
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import DamageError
from reorder_tf.text.languages import differ


def is_in_force(version: Path, approved: Approved) -> bool:
    """Whether it has these corrections, terms and settings. One that does not say is taken to have none."""
    with suppress(DamageError):
        if digest := Origin.of(version).approved:
            return digest == approved.digest
    return approved.digest == Approved().digest


def run_behind(version: Path, config: Config) -> FinishedRun | None:
    """The run that pushed it, if that is in `config`'s work directory or in one of its ancestors'."""
    workdir, searched = config.home, set()
    with suppress(InputError):
        origin = Origin.of(version)
        networks, is_ours = origin.networks, not any(map(differ, origin.languages, config.languages))
        while is_ours and workdir.resolve() not in searched:
            searched.add(workdir.resolve())
            fetch_lasting(workdir)
            index = ModelIndex(workdir)
            if record := index.pushed(networks) or migrations.pushed_from(index, version, networks):
                return FinishedRun(workdir, record)
            last = FinishedRun(workdir)
            if not any(training.recipe.transfers for training in index.trainings()):
                workdir = last.config.init_from or workdir
    return None
