"""Writes the copy of a store's folder through to the store, for as long as this process has its lease.

A store cannot rename. So a new directory goes up in three steps: a mark that it is partial, its files, and
the one file by which readers know that it is whole.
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
    """`last` names the file that finishes a directory."""

    folder: Address
    lease: Lease
    last: str

    def write(self, path: Path) -> None:
        """Uploads `path`, and whatever else has changed, such as a growing log."""
        address = self._confirmed(path)
        if is_new := path.is_dir() and address != self.folder:
            (address / _MARK).write(b"")
        files = [own for own in files_in(copy_of(self.folder)) if not self._is_partial(own)]
        send([own for own in files if own.name != self.last], self.lease.confirm)
        send([own for own in files if own.name == self.last], self.lease.confirm)
        if is_new:
            self.delete(path / _MARK)

    def delete(self, path: Path) -> None:
        self._confirmed(path).delete()

    def sweep(self, directory: Path) -> None:
        """Deletes what killed writers left in it, at any depth."""
        paths = set(map(copy_of, self._confirmed(directory).objects()))
        marked = (path.parent for path in paths if path.name == _MARK)
        unfinished = {own for own in marked if own / self.last not in paths}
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
    """Raises Busy if another process has its lease, unless this one `waits`."""
    if any(mirror.folder == folder and mirror.last != last for mirror in _mirrors):
        raise InputError(f"{folder} cannot be both a work directory and a base path.")
    with Lease.on(folder, waits) as lease:
        for unsent in filter(is_changed, files_in(copy_of(folder))):  # Of an earlier try, which failed.
            unsent.unlink()
        _mirrors.append(mirror := Mirror(folder, lease, last))
        try:
            yield
            mirror.write(copy_of(folder))
        finally:
            _mirrors.remove(mirror)


def mirror_of(path: Path) -> Mirror | None:
    """The innermost one that holds `path`. None also within a partial directory, which goes up as a whole."""
    mirror = _around(path)
    return mirror if mirror and not mirror._is_partial(path.parent) else None


def sweep(directory: Path) -> None:
    """See `Mirror.sweep`. A directory of the local disk is left alone."""
    if mirror := mirror_of(directory):
        mirror.sweep(directory)


def shared(value: Any) -> Any:
    """`value` as other machines can use it: each copy in it is uploaded, and becomes its address."""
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
