"""A work directory: claiming one, and reading what a run left in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from pipelines.artifacts import Artifact
from reorder_tf.errors import InputError
from reorder_tf.storage import PARTIAL_PREFIX, check_format, read_json, reading, remove, write_json

FORMAT = 1
STAGES = ("corpus", "text", "align", "preorder", "records", "train", "export", "evaluate", "push")
SUMMARY, ARTIFACTS, CHECKPOINTS = "summary.json", "artifacts", "checkpoints"
TENSORBOARD, EXAMPLE, REPORTS = "tensorboard", "example", "reports"
_MARKER, _LOCK = "reorder-tf.json", ".reorder-tf.lock"
Kind = TypeVar("Kind", bound=Artifact)


@contextmanager
def claimed(workdir: Path) -> Iterator[None]:
    """Keeps other runs out, and clears away what a killed one left half written."""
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
        for directory in (workdir, workdir / ARTIFACTS, workdir / CHECKPOINTS):
            for leftover in directory.glob(f"{PARTIAL_PREFIX}*"):
                remove(leftover)
        yield


def _mark(workdir: Path) -> None:
    marker = workdir / _MARKER
    if marker.exists():
        with reading(marker):
            check_format(read_json(marker)["format"], FORMAT, workdir)
        return
    for name in (SUMMARY, ARTIFACTS, CHECKPOINTS, TENSORBOARD, EXAMPLE, REPORTS):
        if (workdir / name).exists():
            raise InputError(
                f"{workdir} holds a {name} that reorder-tf did not write. Choose another --workdir."
            )
    write_json(marker, {"format": FORMAT})


def read_summary(workdir: Path) -> dict[str, Any]:
    with reading(workdir / SUMMARY):
        summary = read_json(workdir / SUMMARY)
        check_format(summary["format"], FORMAT, workdir)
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
