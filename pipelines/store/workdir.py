"""A work directory: claiming one, and reading what a run left in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pipelines.artifacts import MANIFEST, Artifact
from pipelines.store import migrations
from pipelines.store.layout import (
    ARTIFACTS,
    CHECKPOINTS,
    EXAMPLE,
    LEDGER,
    REPORTS,
    SUMMARY,
    SUMMARY_FORMAT,
    TENSORBOARD,
    TRAINED,
    fetch_lasting,
    format_of,
    mark,
)
from pipelines.store.locking import locked
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import read_record, reading, remove_partials
from reorder_tf.runtime.stores.address import located
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.runtime.stores.lease import Busy
from reorder_tf.runtime.stores.mirror import sweep

Kind = TypeVar("Kind", bound=Artifact)


@contextmanager
def claimed(workdir: Path) -> Iterator[None]:
    """Keeps other runs out, runs the migrations, and clears away what a killed run left half written."""
    if located(workdir).is_file():
        raise InputError(f"{workdir} is a file. --workdir names a directory.")
    try:
        with locked(workdir, MANIFEST, waits=False):
            if not format_of(workdir):
                _take_over(workdir)
            for name in (ARTIFACTS, TRAINED):
                sweep(workdir / name)
            fetch_lasting(workdir)
            fetched(workdir / CHECKPOINTS)
            migrations.upgrade(workdir)
            _remove_partials(workdir)
            yield
    except Busy as error:
        raise InputError(
            f"{workdir} is busy: another run is using it. Wait, or choose another --workdir."
        ) from error


def _remove_partials(workdir: Path) -> None:
    trainings = (workdir / TRAINED).glob("[!.]*/")
    for directory in (workdir, workdir / ARTIFACTS, workdir / CHECKPOINTS, workdir / TRAINED, *trainings):
        remove_partials(directory)


def _take_over(workdir: Path) -> None:
    for name in (SUMMARY, ARTIFACTS, CHECKPOINTS, TENSORBOARD, EXAMPLE, REPORTS, TRAINED, LEDGER):
        if located(workdir / name).exists():
            raise InputError(
                f"{workdir} holds a {name} that reorder-tf did not write. Choose another --workdir."
            )
    mark(workdir)


def finished(workdir: Path, stage: str, kind: type[Kind]) -> list[Kind]:
    """What the last run in `workdir` made at a stage."""
    with reading(workdir / SUMMARY):
        paths = read_record(workdir / SUMMARY, SUMMARY_FORMAT, {})["artifacts"].get(stage, [])
        found = [artifact for path in paths if (artifact := kind.sealed(fetched(workdir.absolute() / path)))]
    if not paths or len(found) < len(paths):
        raise InputError(
            f"{workdir} holds no finished, undamaged {stage} stage. Repeat its `reorder-tf run`."
        )
    return found
