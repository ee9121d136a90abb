"""An export's load time, throughput from raw text, latency, and memory over many requests."""

import argparse
import resource
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from reorder_tf import Translator
from reorder_tf.text.lines import read_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--requests", type=int, default=10_000, help="of one sentence each")
    given = parser.parse_args()
    lines = list(read_lines(given.text))

    began = time.perf_counter()
    translator = Translator.load(given.model)
    loaded = time.perf_counter()
    translator.translate(lines[:1])
    print(f"load {loaded - began:.1f} s, first request {time.perf_counter() - loaded:.1f} s")

    for size in (64, 512):
        began = time.perf_counter()
        for start in range(0, len(lines), size):
            translator.translate(lines[start : start + size])
        print(
            f"{len(lines) / (time.perf_counter() - began):.0f} sentences/s in requests of {size}", flush=True
        )

    seconds = []
    for number, line in enumerate(islice(cycle(lines), given.requests), 1):
        began = time.perf_counter()
        translator.translate([line])
        seconds.append(time.perf_counter() - began)
        if number % (given.requests // 5) == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            print(f"peak memory after {number:,}: {peak / 1e3:.0f} MB")
    median, slow = 1000 * np.percentile(seconds, [50, 99])
    print(f"one sentence: median {median:.0f} ms, 99th percentile {slow:.0f} ms")


if __name__ == "__main__":
    main()
