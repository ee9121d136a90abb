"""A work directory: locking it for a run, reading what a run left in it, and freeing its cache."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from pipelines.artifacts import MANIFEST, Artifact
from pipelines.store import migrations
from pipelines.store.layout import (
    ARTIFACTS,
    CHECKPOINTS,
    EXAMPLE,
    LEDGER,
    LOCK,
    REPORTS,
    REVERSE,
    STAGES,
    SUMMARY,
    SUMMARY_FORMAT,
    TENSORBOARD,
    TRAINED,
    fetch_lasting,
    format_of,
    mark,
)
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import read_record, reading, remove, remove_partials
from reorder_tf.runtime.stores.address import Address, located
from reorder_tf.runtime.stores.copies import fetched, sizes
from reorder_tf.runtime.stores.lease import Busy
from reorder_tf.runtime.stores.mirror import mirrored, sweep

Kind = TypeVar("Kind", bound=Artifact)

_CACHED = re.compile(rf"({'|'.join(stage for stage in STAGES if stage != 'train')})-[0-9a-f]{{12}}(\..*)?")


@contextmanager
def locked(directory: Path, last: str, waits: bool) -> Iterator[None]:
    """Keeps other writers out of a directory, on a disk or in a store.

    If another process has the lock, this `waits` or raises Busy. In a store, a new directory counts as whole
    once it has its file named `last`.
    """
    directory.mkdir(parents=True, exist_ok=True)
    if isinstance(folder := located(directory), Address):
        with mirrored(folder, last, waits):
            yield
        return
    try:
        lock = FileLock(directory / LOCK).acquire(blocking=waits)
    except Timeout as error:
        raise Busy from error
    with lock:
        yield


@contextmanager
def claimed(workdir: Path) -> Iterator[None]:
    """Locks a work directory, brings it to today's format, and deletes what a killed run half wrote."""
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
    """Makes a work directory of a new folder, unless that would overwrite someone else's files."""
    for name in (SUMMARY, ARTIFACTS, CHECKPOINTS, TENSORBOARD, EXAMPLE, REPORTS, TRAINED, LEDGER):
        if located(workdir / name).exists():
            raise InputError(
                f"{workdir} holds a {name} that reorder-tf did not write. Choose another --workdir."
            )
    mark(workdir)


def finished(workdir: Path, stage: str, kind: type[Kind]) -> list[Kind]:
    """The artifacts that the last run in `workdir` made at `stage`."""
    with reading(workdir / SUMMARY):
        paths = read_record(workdir / SUMMARY, SUMMARY_FORMAT, {})["artifacts"].get(stage, [])
        found = [artifact for path in paths if (artifact := kind.intact(fetched(workdir.absolute() / path)))]
    if not paths or len(found) < len(paths):
        raise InputError(
            f"{workdir} holds no finished, undamaged {stage} stage. Repeat its `reorder-tf run`."
        )
    return found


def free_cache(workdir: Path) -> int:
    """Deletes all that a run can make again without training, and returns the number of bytes freed."""
    if not format_of(workdir):
        raise InputError(f"{workdir} is not a work directory of reorder-tf.")
    freed = free_cache(workdir / REVERSE) if format_of(workdir / REVERSE) else 0
    with claimed(workdir):
        cache = located(workdir / ARTIFACTS)
        names = [place.name for place in cache.iterdir()] if cache.is_dir() else []
        for name in filter(_CACHED.fullmatch, names):
            files = sizes(cache / name)
            if not any(file.name == "model.keras" for file in files):
                freed += sum(files.values())
                remove(workdir / ARTIFACTS / name)
    return freed
