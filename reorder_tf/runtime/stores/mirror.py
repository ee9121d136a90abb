"""Keeps a store's folder in step with its local copy, while this process holds the folder's lease.

A store cannot rename. So a new directory is uploaded in three steps: a mark that says it is partial, then
its files, and last the one file by which readers know that it is whole.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reorder_tf.errors import InputError
from reorder_tf.runtime.stores.address import Address, located
from reorder_tf.runtime.stores.copies import copy_of, files_in, is_changed, send
from reorder_tf.runtime.stores.lease import Lease

PARTIAL_PREFIX = ".partial-"
_MARK = f"{PARTIAL_PREFIX}upload"

_mirrors: list["Mirror"] = []


@dataclass(frozen=True)
class Mirror:
    """A locked folder of a store. `last` is the name of the file that completes each of its directories."""

    folder: Address
    lease: Lease
    last: str

    def write(self, path: Path) -> None:
        """Uploads `path`, and whatever else has changed, such as a growing log."""
        address = self._confirmed(path)
        if is_new := path.is_dir() and address != self.folder:
            (address / _MARK).write(b"")
        files = [file for file in files_in(copy_of(self.folder)) if not self._is_partial(file)]
        send([file for file in files if file.name != self.last], self.lease.confirm)
        send([file for file in files if file.name == self.last], self.lease.confirm)
        if is_new:
            self.delete(path / _MARK)

    def delete(self, path: Path) -> None:
        self._confirmed(path).delete()

    def sweep(self, directory: Path) -> None:
        """Deletes what killed writers left in `directory`, at any depth."""
        paths = set(map(copy_of, self._confirmed(directory).objects()))
        marked = (path.parent for path in paths if path.name == _MARK)
        unfinished = {folder for folder in marked if folder / self.last not in paths}
        partial = {up for path in paths for up in (path, *path.parents) if self._begins_partial(up)}
        for leftover in (*unfinished, *partial):
            self.delete(leftover)

    def _confirmed(self, path: Path) -> Address:
        self.lease.confirm()
        address = located(path)
        assert isinstance(address, Address)
        return address

    def _is_partial(self, path: Path) -> bool:
        return any(map(self._begins_partial, (path, *path.parents)))

    def _begins_partial(self, path: Path) -> bool:
        return path.name.startswith(PARTIAL_PREFIX) and path.parent.is_relative_to(copy_of(self.folder))


@contextmanager
def mirrored(folder: Address, last: str, waits: bool) -> Iterator[None]:
    """Locks `folder`, and uploads what is written to its copy. See `Lease.on` for `waits`."""
    if any(mirror.folder == folder and mirror.last != last for mirror in _mirrors):
        raise InputError(f"{folder} cannot be both a work directory and a base path.")
    with Lease.on(folder, waits) as lease:
        for unsent in filter(is_changed, files_in(copy_of(folder))):  # Left by an earlier, failed try.
            unsent.unlink()
        _mirrors.append(mirror := Mirror(folder, lease, last))
        try:
            yield
            mirror.write(copy_of(folder))
        finally:
            _mirrors.remove(mirror)


def mirror_of(path: Path) -> Mirror | None:
    """The innermost mirror that holds `path`. None inside a partial directory, which is uploaded later."""
    mirror = _around(path)
    return mirror if mirror and not mirror._is_partial(path.parent) else None


def sweep(directory: Path) -> None:
    """See `Mirror.sweep`. A directory of the local disk is left alone."""
    if mirror := mirror_of(directory):
        mirror.sweep(directory)


def shared(value: Any) -> Any:
    """Prepares `value` for other machines: uploads each local copy in it, and puts its address there."""
    if type(value) in (list, tuple):
        return tuple(map(shared, value))
    if not isinstance(value, Path) or isinstance(place := located(value), Path):
        return value
    mirror = _around(value)
    send(files_in(value), mirror.lease.confirm if mirror else lambda: None)
    return place


def _around(path: Path) -> Mirror | None:
    around = (mirror for mirror in _mirrors if path.is_relative_to(copy_of(mirror.folder)))
    return max(around, key=lambda mirror: len(mirror.folder.key), default=None)
