"""Writes a translation with the two files that go beside it, so that no kill and no race loses a text."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from reorder_tf.errors import InputError
from reorder_tf.formats.resources.drafts import drafts_path
from reorder_tf.formats.resources.provenance import digest, pending_path, provenance_path
from reorder_tf.runtime.storage import atomic
from reorder_tf.runtime.stores.address import Address, located
from reorder_tf.runtime.stores.mirror import PARTIAL_PREFIX, shared


class TranslationFiles(NamedTuple):
    """A translation, its table of drafts and its record of sources. An empty table or record is no file."""

    content: bytes
    table: bytes
    record: bytes


def read_files(path: Path) -> TranslationFiles:
    """What is missing is empty."""
    paths = path, drafts_path(path), provenance_path(path)
    return TranslationFiles(*(one.read_bytes() if one.is_file() else b"" for one in paths))


def write_new(path: Path, files: TranslationFiles) -> None:
    """Never replaces a translation or a table. `path` may be in an object store."""
    with new_file(path) as partial:
        partial.write_bytes(files.content)
        if files.table:  # First, so that no draft is ever without its row.
            with new_file(drafts_path(path)) as table:
                table.write_bytes(files.table)
    if files.record:
        with atomic(located(provenance_path(path))) as record:
            record.write_bytes(files.record)


def write_in_place(path: Path, old: TranslationFiles, new: TranslationFiles) -> None:
    """Replaces, each in one step, the files that have changed since they were read as `old`.

    The order lets the next run finish after a kill at any point: a draft never stands without its row, and
    the new record counts only with the new translation.
    """
    if new == old and path.exists():
        return
    if read_files(path) != old:
        raise InputError(f"{path} was changed while it was translated, and stays. Repeat the command.")
    pending = pending_path(path, new.content)
    if new.table and new.table != old.table:
        _replace(drafts_path(path), new.table)
    if new.record:
        _replace(pending, new.record)
    if new.content != old.content or not path.exists():
        _replace(path, new.content)
    if new.record:
        if not new.table:
            drafts_path(path).unlink(missing_ok=True)
        pending.replace(provenance_path(path))
        pending_path(path, old.content).unlink(missing_ok=True)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """As `atomic`, but a file that has appeared at `path` meanwhile stays."""
    with atomic(path) as partial:
        yield partial
        if not _takes_name(partial, path):
            kept = shared(partial.rename(path.with_stem(f"{path.stem}-{uuid4().hex[:6]}")))
            raise InputError(f"{path} has appeared meanwhile, and stays. The translation is in {kept}.")


def _takes_name(partial: Path, path: Path) -> bool:
    if isinstance(address := located(path), Address):
        return bool(address.write_if(None, partial.read_bytes()))
    with suppress(FileExistsError):
        path.touch(exist_ok=False)
        return True
    return False


def _replace(path: Path, content: bytes) -> None:
    """Keeps the file's permissions and any link to it. What a kill leaves behind, the next run overwrites."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{digest(path.name)}")
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
