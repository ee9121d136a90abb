"""The paths among some settings."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from reorder_tf.errors import InputError

_ADDRESS = re.compile(
    r"([a-z][a-z0-9+.-]+):/", re.IGNORECASE
)  # A path keeps one of an address's two slashes.


def paths_in(value: object) -> Iterator[Path]:
    """However deep they lie."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel | tuple | list):
        for part in value:
            yield from paths_in(part)


def refuse_addresses(settings: object) -> None:
    """Or `gs://bucket/work` would become a local folder named `gs:`."""
    for path in paths_in(settings):
        if found := _ADDRESS.match(path.as_posix()):
            raise InputError(
                f"{found[1]}:// names a remote place, and only local paths work here. "
                "Mount the store as a folder, or copy the files."
            )
