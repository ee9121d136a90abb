"""Local copies of what lies in a store. Each function passes a path of the local disk through unchanged."""

import shutil
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.scratch import scratch
from reorder_tf.runtime.stores.address import Address, Place, located

File = TypeVar("File")
_AT_ONCE = 8

# The object's tag and the local file's `_stamp` at the time when each copy last matched the store.
_tags: dict[Path, str] = {}
_stamps: dict[Path, tuple[int, ...]] = {}


def copy_of(given: str | PathLike[str] | Address) -> Path:
    """The path of this process's copy. Nothing is there until it is `fetched`."""
    place = located(given)
    return place if isinstance(place, Path) else _under(scratch() / "kept", place)


def fetched(given: str | PathLike[str] | Address) -> Path:
    """Brings the copy of a file or folder up to date, deleting what the store lacks, and returns its path."""
    if isinstance(place := located(given), Path):
        return place
    copy, objects = copy_of(place), place.objects()
    tags = {copy_of(address): listed.tag for address, listed in objects.items()}
    for path in set(files_in(copy)) - tags.keys():
        path.unlink()
    if not tags and copy.is_dir():
        shutil.rmtree(copy)

    def download(address: Address) -> None:
        address.download(path := copy_of(address))
        _tags[path], _stamps[path] = tags[path], _stamp(path)

    stale = [
        address for address in objects if is_changed(path := copy_of(address)) or _tags[path] != tags[path]
    ]
    _each(download, stale, "Downloading")
    return copy


@contextmanager
def downloaded(place: Place) -> Iterator[Path]:
    """Yields a copy that is deleted after the block. Servers and workers use this, as they run for long."""
    if isinstance(place, Path):
        yield place
        return
    with TemporaryDirectory(dir=scratch()) as home:
        _each(lambda file: file.download(_under(Path(home), file)), place.objects(), "Downloading")
        yield _under(Path(home), place)


@contextmanager
def uploaded(address: Address) -> Iterator[Path]:
    """Yields the name of a file to write, which becomes the object on success."""
    with TemporaryDirectory(dir=scratch()) as home:
        yield (path := Path(home, address.name))
        address.write(path)


def send(files: Collection[Path], before_each: Callable[[], None]) -> None:
    """Uploads those of these copies that are new or changed."""

    def upload(path: Path) -> None:
        address, stamp = located(path), _stamp(path)
        assert isinstance(address, Address)
        before_each()
        _tags[path], _stamps[path] = address.write(path), stamp

    _each(upload, list(filter(is_changed, files)), "Uploading")


def is_changed(path: Path) -> bool:
    """Whether a copy is missing or new, or was written since it came from the store or went there."""
    return not path.is_file() or _stamps.get(path) != _stamp(path)


def files_in(path: Path) -> list[Path]:
    """The files in a folder at any depth, or the file itself."""
    return [file for file in (path, *path.rglob("*")) if file.is_file()]


def sizes(place: Place) -> dict[Place, int]:
    """The size of each file in a local folder or a store's."""
    if isinstance(place, Path):
        return {path: path.lstat().st_size for path in files_in(place)}
    return {address: listed.size for address, listed in place.objects().items()}


def _under(home: Path, address: Address) -> Path:
    return home / address.scheme / address.bucket / address.key


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_ctime_ns


def _each(transfer: Callable[[File], None], files: Collection[File], label: str) -> None:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(progress(pool.map(transfer, files), label, "files", len(files)))
