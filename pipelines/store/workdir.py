"""A work directory: claiming one, and reading what a run left in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from pipelines.artifacts import Artifact
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import check_format, read_json, reading, remove_partials, write_json

FORMAT, SUMMARY_FORMAT = 2, 1
STAGES = ("corpus", "text", "align", "preorder", "records", "train", "export", "evaluate", "push")
SUMMARY, ARTIFACTS, CHECKPOINTS = "summary.json", "artifacts", "checkpoints"
TENSORBOARD, EXAMPLE, REPORTS = "tensorboard", "example", "reports"
TRAINED, LEDGER, REVERSE = "trained", "splits.npz", "reverse"
_MARKER, _LOCK = "reorder-tf.json", ".reorder-tf.lock"
Kind = TypeVar("Kind", bound=Artifact)


@contextmanager
def claimed(workdir: Path) -> Iterator[None]:
    """Keeps other runs out, upgrades an older format, and clears away what a killed run left half written."""
    if workdir.is_file():
        raise InputError(f"{workdir} is a file. --workdir names a directory.")
    workdir.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(workdir / _LOCK).acquire(blocking=False)
    except Timeout as error:
        raise InputError(
            f"{workdir} is busy: another run is using it. Wait, or choose another --workdir."
        ) from error
    with lock:
        _mark(workdir)
        trainings = (workdir / TRAINED).glob("[!.]*/")
        for directory in (workdir, workdir / ARTIFACTS, workdir / CHECKPOINTS, workdir / TRAINED, *trainings):
            remove_partials(directory)
        yield


def format_of(workdir: Path) -> int | None:
    """None if no run has used it."""
    marker = workdir / _MARKER
    if not marker.exists():
        return None
    with reading(marker):
        return check_format(read_json(marker)["format"], FORMAT, workdir)


def _mark(workdir: Path) -> None:
    if (found := format_of(workdir)) == FORMAT:
        return
    if found:
        from pipelines.store.migrations.inventory import upgrade  # It needs this module.

        upgrade(workdir)
    else:
        for name in (SUMMARY, ARTIFACTS, CHECKPOINTS, TENSORBOARD, EXAMPLE, REPORTS, TRAINED, LEDGER):
            if (workdir / name).exists():
                raise InputError(
                    f"{workdir} holds a {name} that reorder-tf did not write. Choose another --workdir."
                )
    write_json(workdir / _MARKER, {"format": FORMAT}, durable=True)


def read_summary(workdir: Path) -> dict[str, Any]:
    with reading(workdir / SUMMARY):
        summary = read_json(workdir / SUMMARY)
        check_format(summary["format"], SUMMARY_FORMAT, workdir)
        return summary


def finished(workdir: Path, stage: str, kind: type[Kind]) -> list[Kind]:
    """What the last run in `workdir` made at a stage."""
    with reading(workdir / SUMMARY):
        paths = read_summary(workdir)["artifacts"].get(stage, [])
        found = [artifact for path in paths if (artifact := kind.sealed(workdir.absolute() / path))]
    if not paths or len(found) < len(paths):
        raise InputError(
            f"{workdir} holds no finished, undamaged {stage} stage. Repeat its `reorder-tf run`."
        )
    return found
