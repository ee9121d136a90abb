"""The private directory in which a process keeps its copies of what lies in object stores.

The copy of s3://bucket/key is SCRATCH/ANY/s3/bucket/key, so its path tells its address.
"""

import atexit
import fcntl
import os
import re
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import gettempdir, mkdtemp

_PREFIX, _LOCK = "reorder-tf-copies-", "lock"


@cache
def scratch() -> Path:
    """Makes the directory. It is deleted at exit or, after a kill, by the user's next process."""
    for other in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if other.lstat().st_uid == os.getuid():
                _remove_if_abandoned(other)
    new = Path(mkdtemp())
    fcntl.flock(os.open(new / _LOCK, os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX)
    locked = new.rename(new.with_name(_PREFIX + new.name))  # Only now can other processes find it.
    atexit.register(shutil.rmtree, locked, ignore_errors=True)
    return locked


def addressed(text: str) -> str:
    """`text`, with each copy's path replaced by its address."""
    if _PREFIX not in text:
        return text
    return re.sub(rf"{re.escape(str(Path(gettempdir(), _PREFIX)))}\w+/\w+/(s3|gs)/", r"\1://", text)


def _remove_if_abandoned(directory: Path) -> None:
    with (directory / _LOCK).open("r+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(directory)
