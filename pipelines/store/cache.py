"""Frees a work directory's cache: all that a run can make again without training."""

import re
from pathlib import Path

from pipelines.store.layout import ARTIFACTS, REVERSE, STAGES, format_of
from pipelines.store.workdir import claimed
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import remove
from reorder_tf.runtime.stores.address import located
from reorder_tf.runtime.stores.copies import sizes

_CACHED = re.compile(rf"({'|'.join(stage for stage in STAGES if stage != 'train')})-[0-9a-f]{{12}}(\..*)?")


def free_cache(workdir: Path) -> int:
    """Returns the number of bytes freed."""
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
