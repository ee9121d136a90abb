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
from pydantic import BaseModel, TypeAdapter, ValidationError

from reorder_tf.errors import InputError
from reorder_tf.runtime.scratch import addressed
from reorder_tf.runtime.stores.address import Address, Place
from reorder_tf.runtime.stores.copies import uploaded
from reorder_tf.runtime.stores.mirror import PARTIAL_PREFIX, mirror_of

# What parsers and checks raise on a damaged file. A TypeError or an AttributeError would be our bug.
_DAMAGE = ValueError, LookupError, OverflowError, EOFError, OSError, RuntimeError, BadZipFile, zlib.error
# These mean a missing part or a wrong offset. Any other errno is a failure of the disk or the system.
_ERRNOS_OF_DAMAGE = (None, errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EINVAL)

Content = TypeVar("Content")
Typed = TypeVar("Typed", bound=BaseModel)
Record = dict[str, Any]  # A JSON object.
Stored = tuple[Record, dict[str, np.ndarray]]  # A header, and named arrays.
as_record = TypeAdapter(Record).validate_python


class DamageError(InputError):
    """A stored file could be read, and what it holds is wrong."""


@contextmanager
def atomic(path: Place, durable: bool = False) -> Iterator[Path]:
    """Yields a hidden name beside `path`, and renames what was made there to `path` on success.

    With `durable`, the content is flushed to the disk first, so it survives a power cut too.
    If `path` is a local copy in a store's folder that this process has locked, it is uploaded as well.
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
    """Deletes what killed writers left in `directory`. No other process may be writing there."""
    for leftover in directory.glob(f"{PARTIAL_PREFIX}*"):
        remove(leftover)


def remove(path: Path) -> None:
    """Deletes a file or a directory if it exists, and its original if `path` is a locked store's copy."""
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
    """Brings `content` from the format `found` to the `supported` one.

    `migrations[n]` turns format n into n + 1. Where there is none, the content stays as it is.
    """
    for version in range(check_format(found, supported, path), supported):
        if version in migrations:
            content = migrations[version](content)
    return content


def read_record(path: Path, version: int, migrations: Mapping[int, Callable[[Record], Record]]) -> Record:
    """Reads a JSON object and migrates it to `version`. Call this and check the result inside `reading`."""
    record = as_record(read_json(path))
    return migrated(record, record["format"], version, path, migrations)


def load_record(
    path: Path, kind: type[Typed], version: int = 1, migrations: Mapping[int, Callable] | None = None
) -> Typed:
    """Reads what `save_record` wrote, migrates it to `version`, and validates it as a `kind`."""
    with reading(path):
        return kind.model_validate(read_record(path, version, migrations or {}))


def save_record(path: Path, record: BaseModel, version: int = 1) -> None:
    """Writes `record` durably, as a JSON object that states its format."""
    write_json(path, {"format": version, **record.model_dump(mode="json")}, durable=True)


def write_arrays(path: Path, version: int, header: Record, arrays: dict[str, Any]) -> None:
    """Stores a JSON header and named arrays as one .npz file, durably."""
    encoded = json.dumps({"format": version, **header}).encode()
    with atomic(path, durable=True) as partial:
        np.savez(partial, header=np.frombuffer(encoded, np.uint8), **arrays)


@contextmanager
def read_arrays(
    path: Path, version: int, migrations: Mapping[int, Callable[[Stored], Stored]] | None = None
) -> Iterator[Stored]:
    """Yields what `write_arrays` stored, migrated. If the block fails on it, the file counts as damaged."""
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
                f"{path} cannot be read ({failure.strerror}). Fix the cause and repeat the command."
            ) from error
        cause = str(error)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            cause = ": ".join(map(str, (*first["loc"], first["msg"])))
        raise DamageError(f"{path} is damaged ({cause}). Restore it from a copy, or train again.") from error


def read_failure(error: BaseException | None) -> OSError | None:
    """The disk or system error behind `error`, if any. zipfile reports such errors as a bad archive."""
    while error:
        if isinstance(error, OSError) and error.errno not in _ERRNOS_OF_DAMAGE:
            return error
        error = error.__context__
    return None
