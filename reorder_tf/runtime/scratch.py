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
    """It goes when this process ends or, if that is killed, when the user's next one needs its own."""
    for other in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if other.lstat().st_uid == os.getuid():
                _remove_if_abandoned(other)
    new = Path(mkdtemp())
    fcntl.flock(os.open(new / _LOCK, os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX)
    own = new.rename(new.with_name(_PREFIX + new.name))  # Others see it only once it is locked.
    atexit.register(shutil.rmtree, own, ignore_errors=True)
    return own


def addressed(text: str) -> str:
    """`text`, with each copy's path replaced by its address."""
    if _PREFIX not in text:
        return text
    return re.sub(rf"{re.escape(str(Path(gettempdir(), _PREFIX)))}\w+/\w+/(s3|gs)/", r"\1://", text)


def _remove_if_abandoned(directory: Path) -> None:
    with (directory / _LOCK).open("r+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(directory)
