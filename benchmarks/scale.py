"""Time and peak memory of `reorder-tf run` on a corpus repeated to several sizes. Other flags go to `run`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from reorder_tf.formats.lines import read_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--until", default="records")
    given, flags = parser.parse_known_args()
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            for name, path in ("source", given.source), ("target", given.target):
                with Path(scratch, name).open("w", encoding="utf-8") as file:
                    file.writelines(f"{line}\n" for line in islice(cycle(read_lines(path)), size))
            own = ["--source", "source", "--target", "target", "--until", given.until]
            began = time.perf_counter()
            run = subprocess.Popen([sys.executable, "-m", "pipelines", "run", *own, *flags], cwd=scratch)
            _, status, usage = os.wait4(run.pid, 0)
            if status:
                sys.exit("The run failed.")
            print(
                f"{size:,} pairs: {time.perf_counter() - began:.0f} s, {usage.ru_maxrss / 1e6:.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    main()
