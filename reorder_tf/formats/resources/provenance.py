"""The hidden file beside a translation that says what it was made from.

Resource files and documents do not hold their sources. Without this record nobody could tell that a source
has changed, or that a person has edited what we wrote.
"""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import DamageError, load_record

_FORMAT = 1


class MadeFrom(NamedTuple):
    """That of one text of a resource file, or of a whole document, whose `source` is a digest."""

    source: str
    written: str = ""  # The digest of the translation that we wrote. Empty if we wrote none.


class _Record(BaseModel):
    texts: dict[str, MadeFrom]


def digest(content: str | bytes) -> str:
    """A short fingerprint. Line ends do not count, since Git changes them on Windows."""
    encoded = content.encode(errors="replace") if isinstance(content, str) else content
    return sha256(encoded.replace(b"\r\n", b"\n")).hexdigest()[:16]


def provenance_path(translation: Path) -> Path:
    """Its name does not end in .json, so that no app loads it among its resources."""
    return translation.with_name(f".{translation.name}.sources")


def pending_path(translation: Path, content: bytes) -> Path:
    """Where a new record waits while the translation is replaced. It holds only for that `content`."""
    return translation.with_name(f"{provenance_path(translation).name}-{digest(content)}")


def read_provenance(translation: Path) -> dict[str, MadeFrom]:
    """By key. It is empty for a file that has no record."""
    paths = pending_path(translation, translation.read_bytes()), provenance_path(translation)
    if not (path := next(filter(Path.exists, paths), None)):
        return {}
    try:
        return load_record(path, _Record, _FORMAT).texts
    except DamageError as error:
        raise InputError(
            f"{path} is damaged. Restore it, or delete it if {translation} is up to date."
        ) from error


def provenance_record(texts: Mapping[str, MadeFrom]) -> bytes:
    """JSON with a line for each key, so that Git can merge two versions."""
    lines = (json.dumps({key: known}, ensure_ascii=False)[1:-1] for key, known in sorted(texts.items()))
    members = ",\n".join(lines)
    return f'{{"format": {_FORMAT}, "texts": {{\n{members}\n}}}}\n'.encode(errors="backslashreplace")
