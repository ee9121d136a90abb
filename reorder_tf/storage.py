"""Writing that is all or nothing, and stored files that carry a format version."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from reorder_tf.errors import InputError

PARTIAL_PREFIX = ".partial-"
# What json, NumPy, zipfile and our own constructors raise on a damaged file.
_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    EOFError,
    OSError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a hidden name beside `path`, and renames what was made there to `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{uuid4().hex[:12]}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        remove(partial)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_json(path: Path, content: object) -> None:
    with atomic(path) as partial:
        partial.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def check_format(found: object, supported: int, path: Path) -> None:
    if found != supported:
        raise InputError(
            f"{path} has format {found!r}, and this release reads format {supported}. Upgrade reorder-tf."
        )


def write_arrays(path: Path, version: int, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Stores a JSON header and named arrays as one .npz file."""
    encoded = json.dumps({"format": version, **header}).encode()
    with atomic(path) as partial:
        np.savez(partial, header=np.frombuffer(encoded, np.uint8), **arrays)


@contextmanager
def read_arrays(path: Path, version: int) -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
    """Yields what `write_arrays` stored. Content that the block cannot use is reported as damage."""
    with reading(path), path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        check_format(header["format"], version, path)
        yield header, arrays


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Reports a missing or damaged stored file as bad input."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged ({error}). Restore it from a copy, or train again.") from error
