"""Progress on stderr: a bar on a terminal, and an occasional line in a log."""

import io
import sys
from collections.abc import Iterable

from tqdm import tqdm

from reorder_tf.runtime.scratch import addressed

_LOG_SECONDS = 30


class _Logged(tqdm):
    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:
            print(self, file=sys.stderr)


def progress(items: Iterable | None, label: str, unit: str, total: int | None = None) -> tqdm:
    """Wraps `items` in a progress bar. Given None, the caller calls its `update`."""
    if sys.stderr.isatty():
        return tqdm(items, label, total, leave=False, unit=f" {unit}", delay=1)
    pace = {"mininterval": _LOG_SECONDS, "maxinterval": 10 * _LOG_SECONDS, "delay": _LOG_SECONDS}
    return _Logged(items, label, total, leave=False, file=io.StringIO(), ncols=0, unit=f" {unit}", **pace)


def say(message: str) -> None:
    """Prints a line on stderr, without breaking a progress bar."""
    tqdm.write(addressed(message), file=sys.stderr)


def warn(message: str) -> None:
    say(f"Warning: {message}")
