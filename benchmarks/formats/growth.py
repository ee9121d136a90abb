"""Measures how time and memory grow when a document is repeated ten times.

    python benchmarks/formats/growth.py FILES...

A stand-in takes the model's place, so these are the costs of reading, writing and checking alone.
"""

import argparse
import re
import tempfile
import time
import tracemalloc
from pathlib import Path
from zipfile import ZipFile

from documents import shuffling

from reorder_tf.formats.filling.fill import fill


def repeat(path: Path, longer: Path) -> None:
    if path.suffix == ".docx":
        with ZipFile(path) as old, ZipFile(longer, "w") as new:
            for name in old.namelist():
                body = rb"(?s)(?<=<w:body>).*(?=<w:sectPr)"
                new.writestr(name, re.sub(body, lambda found: found[0] * 10, old.read(name)))
    else:
        text = path.read_bytes()
        longer.write_bytes(text + (b"\n\n" + re.sub(rb"(?s)\AWEBVTT.*?\n\n", b"", text)) * 9)


def cost(path: Path) -> tuple[float, float]:
    """The least CPU seconds of three runs, and the peak of Python's memory in MB."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        fill(path, shuffling, ("en", "de"))
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    fill(path, shuffling, ("en", "de"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(seconds), peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        for path in parser.parse_args().files:
            repeat(path, longer := Path(scratch, path.name))
            (seconds, memory), (more_seconds, more_memory) = cost(path), cost(longer)
            print(
                f"{path.name}: {seconds:.2f} s grow {more_seconds / seconds:.1f} times, "
                f"and {memory:.1f} MB grow {more_memory / memory:.1f} times"
            )


if __name__ == "__main__":
    main()
