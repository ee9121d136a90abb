"""Frees a work directory's cache: all that a run can make again without training."""

import re
from collections.abc import Iterator
from pathlib import Path

from pipelines.store.layout import ARTIFACTS, REVERSE, STAGES, format_of
from pipelines.store.workdir import claimed
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import remove

_CACHED = re.compile(rf"({'|'.join(stage for stage in STAGES if stage != 'train')})-[0-9a-f]{{12}}(\..*)?")


def free_cache(workdir: Path) -> int:
    """Returns the number of bytes freed."""
    if not format_of(workdir):
        raise InputError(f"{workdir} is not a work directory of reorder-tf.")
    freed = free_cache(workdir / REVERSE) if format_of(workdir / REVERSE) else 0
    with claimed(workdir):
        for path in list(_cached(workdir)):
            freed += sum(part.lstat().st_size for part in (path, *path.rglob("*")) if part.is_file())
            remove(path)
    return freed


def _cached(workdir: Path) -> Iterator[Path]:
    named = (path for path in (workdir / ARTIFACTS).glob("*") if _CACHED.fullmatch(path.name))
    return (path for path in named if not any(path.rglob("model.keras")))
