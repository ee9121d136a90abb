"""Writing that is all or nothing, and stored files that carry a format version."""

import errno
import json
import os
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4
from zipfile import BadZipFile, ZipFile

import numpy as np
from pydantic import TypeAdapter, ValidationError

from reorder_tf.errors import InputError
from reorder_tf.runtime.scratch import addressed
from reorder_tf.runtime.stores.address import Address, Place
from reorder_tf.runtime.stores.copies import uploaded
from reorder_tf.runtime.stores.mirror import PARTIAL_PREFIX, mirror_of

# What parsers and checks raise on a damaged file. A TypeError or an AttributeError is a fault of ours.
_DAMAGE = ValueError, LookupError, OverflowError, EOFError, OSError, RuntimeError, BadZipFile, zlib.error
# A part that is missing, or an offset that leads nowhere. Any other errno is the system's trouble.
_ERRNOS_OF_DAMAGE = (None, errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EINVAL)

Content = TypeVar("Content")
Record = dict[str, Any]  # A JSON object.
Stored = tuple[Record, dict[str, np.ndarray]]  # A header, and named arrays.
as_record = TypeAdapter(Record).validate_python


class DamageError(InputError):
    """A stored file could be read, and what it holds is wrong."""


@contextmanager
def atomic(path: Place, durable: bool = False) -> Iterator[Path]:
    """Yields a hidden name beside `path`, and renames what was made there to `path` on success.

    What is `durable` reaches the disk before it takes the name, so it outlives a power cut too.
    If `path` is the copy of a place in a store that this process has claimed, it reaches that store too.
    """
    if isinstance(path, Address):
        with uploaded(path) as partial:
            yield partial
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{uuid4().hex[:12]}{path.suffix}")
    try:
        yield partial
        if durable:
            for part in (*partial.rglob("*"), partial):
                _flush(part)
        partial.replace(path)
        if durable:
            _flush(path.parent)
        if mirror := mirror_of(path):
            mirror.write(path)
    finally:
        remove(partial)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some mounts cannot flush a directory.
            raise
    finally:
        os.close(descriptor)


def remove_partials(directory: Path) -> None:
    """Clears away what a killed writer left. No living one may be at work there."""
    for leftover in directory.glob(f"{PARTIAL_PREFIX}*"):
        remove(leftover)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    if mirror := mirror_of(path):
        mirror.delete(path)


def write_json(path: Path, content: object, durable: bool = False) -> None:
    with atomic(path, durable) as partial:
        text = addressed(json.dumps(content, ensure_ascii=False, indent=1))
        partial.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def check_format(found: object, supported: int, path: Path) -> int:
    """Accepts every format from 1 to `supported`, and returns it."""
    if type(found) is not int or found < 1:
        raise DamageError(f"{path} is damaged ({found!r} is no format). Restore it from a copy.")
    if found > supported:
        raise InputError(
            f"{path} has format {found}, and this release reads up to format {supported}. Upgrade reorder-tf."
        )
    return found


def migrated(
    content: Content,
    found: object,
    supported: int,
    path: Path,
    migrations: Mapping[int, Callable[[Content], Content]],
) -> Content:
    """Brings `content` up to date. `migrations[n]` turns format n into n + 1; without one, they are alike."""
    for version in range(check_format(found, supported, path), supported):
        if version in migrations:
            content = migrations[version](content)
    return content


def read_record(path: Path, version: int, migrations: Mapping[int, Callable[[Record], Record]]) -> Record:
    """A JSON object with a `format`, `migrated`. Call it, and validate the result, within `reading`."""
    record = as_record(read_json(path))
    return migrated(record, record["format"], version, path, migrations)


def write_arrays(path: Path, version: int, header: Record, arrays: dict[str, Any]) -> None:
    """Stores a JSON header and named arrays as one .npz file, durably."""
    encoded = json.dumps({"format": version, **header}).encode()
    with atomic(path, durable=True) as partial:
        np.savez(partial, header=np.frombuffer(encoded, np.uint8), **arrays)


@contextmanager
def read_arrays(
    path: Path, version: int, migrations: Mapping[int, Callable[[Stored], Stored]] | None = None
) -> Iterator[Stored]:
    """Yields what `write_arrays` stored, `migrated`. Content that the block cannot use counts as damage."""
    with reading(path), ZipFile(path) as archive:
        # Each part is read whole, so that its checksum is tested before it is parsed.
        arrays = {
            Path(name).stem: np.lib.format.read_array(BytesIO(archive.read(name)))
            for name in archive.namelist()
        }
        header = as_record(json.loads(arrays.pop("header").tobytes()))
        yield migrated((header, arrays), header["format"], version, path, migrations or {})


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Reports a stored file that is missing, unreadable or damaged as bad input."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        if failure := read_failure(error):
            raise InputError(
                f"{path} cannot be read ({failure.strerror}). Mend the cause and repeat the command."
            ) from error
        cause = str(error)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            cause = ": ".join(map(str, (*first["loc"], first["msg"])))
        raise DamageError(f"{path} is damaged ({cause}). Restore it from a copy, or train again.") from error


def read_failure(error: BaseException | None) -> OSError | None:
    """The system's own error behind `error`, if there is one. zipfile passes those off as a bad archive."""
    while error:
        if isinstance(error, OSError) and error.errno not in _ERRNOS_OF_DAMAGE:
            return error
        error = error.__context__
    return None
