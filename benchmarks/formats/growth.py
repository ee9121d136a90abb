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


def seconds_for(path: Path, runs: int) -> float:
    """The mean CPU time of a run."""
    start = time.process_time()
    for _ in range(runs):
        fill(path, shuffling, ("en", "de"))
    return (time.process_time() - start) / runs


def megabytes_for(path: Path) -> float:
    """The peak of Python's memory."""
    tracemalloc.start()
    fill(path, shuffling, ("en", "de"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        for path in parser.parse_args().files:
            repeat(path, longer := Path(scratch, path.name))
            seconds_for(path, 1)  # This fills the caches of regular expressions.
            # Both take about as long, and in turns, so that a busy machine slows them alike.
            rounds = [(seconds_for(path, 10), seconds_for(longer, 1)) for _ in range(2)]
            seconds, more_seconds = map(min, zip(*rounds, strict=True))
            memory, more_memory = megabytes_for(path), megabytes_for(longer)
            print(
                f"{path.name}: {seconds:.2f} s grow {more_seconds / seconds:.1f} times, "
                f"and {memory:.1f} MB grow {more_memory / memory:.1f} times"
            )


if __name__ == "__main__":
    main()
