"""Keeps two writers apart, on a disk or in a store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pipelines.store.layout import LOCK
from reorder_tf.runtime.stores.address import Address, located
from reorder_tf.runtime.stores.lease import Busy
from reorder_tf.runtime.stores.mirror import mirrored


@contextmanager
def locked(directory: Path, last: str, waits: bool) -> Iterator[None]:
    """Raises Busy if another process has it, unless this one `waits`.

    In a store, each new directory is finished by its file named `last`.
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
