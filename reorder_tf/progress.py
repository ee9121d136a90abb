"""Progress on stderr: a bar on a terminal, and an occasional line in a log."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress(items: Iterable | None, label: str, unit: str, total: int | None = None) -> tqdm:
    pause = 0.2 if sys.stderr.isatty() else 30
    return tqdm(items, label, total, leave=False, unit=f" {unit}", mininterval=pause, maxinterval=60, delay=max(pause, 1))


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def warn(message: str) -> None:
    say(f"Warning: {message}")
