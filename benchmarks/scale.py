"""Time and peak memory of `reorder-tf run` on corpora of several sizes. Other flags go to `run`.

Each pair is one of the given corpus, with a made-up word and its made-up translation. No two are alike, and
those words follow Zipf's law, so the vocabulary goes on growing as that of real text does.
"""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from reorder_tf.formats.lines import read_lines

Words = list[str]
_ZIPF = 1.3  # Ten times the pairs then have about six times the words. In real text, three to five times.
_SYLLABLES = 100
_SIDES = ("source", "target")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # Of the process and all its children together.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--longest", type=int, default=150, help="Take pairs of up to so many words a side.")
    parser.add_argument("--until", default="records")
    given, flags = parser.parse_known_args()
    sides = (map(str.split, read_lines(path)) for path in (given.source, given.target))
    real = [pair for pair in zip(*sides, strict=True) if max(map(len, pair)) <= given.longest]
    files = ["--source", "source", "--target", "target", "--until", given.until]
    print("| Pairs | Different source words | Time | CPU time | Peak memory |\n" + "| --- " * 5 + "|")
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            words = write_corpus(islice(made_pairs(real), size), Path(scratch))
            cost = cost_of([sys.executable, "-m", "pipelines", "run", *files, *flags], scratch)
        times = f"{cost.seconds:,.0f} s | {cost.cpu_seconds:,.0f} s"
        print(f"| {size:,} | {words:,} | {times} | {cost.peak_bytes / 1e6:,.0f} MB |", flush=True)


def made_pairs(real: Sequence[tuple[Words, ...]]) -> Iterator[list[Words]]:
    """Without end, and no source twice."""
    syllables = list(map(_syllables, zip(*real, strict=True)))
    random, made = np.random.default_rng(0), set[int]()
    for pair in cycle(real):
        while True:
            rank, place = int(random.zipf(_ZIPF)), random.random()
            new = [
                _with_word(words, _word(rank, of_side), place)
                for words, of_side in zip(pair, syllables, strict=True)
            ]
            if (mark := hash(tuple(new[0]))) not in made:
                break
        made.add(mark)
        yield new


def _syllables(side: Sequence[Words]) -> list[str]:
    uses = Counter(word[:2] for words in side for word in words if len(word) > 1 and word.isalpha())
    return [syllable for syllable, _ in uses.most_common(_SYLLABLES)]


def _word(rank: int, syllables: Sequence[str]) -> str:
    """A rarer one is longer."""
    rest, last = divmod(rank, len(syllables))
    return syllables[last] + (_word(rest, syllables) if rest else syllables[0])


def _with_word(words: Words, word: str, place: float) -> Words:
    at = int(place * len(words))
    return [*words[:at], word, *words[at:]]


def write_corpus(pairs: Iterator[list[Words]], into: Path) -> int:
    """Returns the number of different source words."""
    vocabulary = set[str]()
    sources, targets = ((into / side).open("w", encoding="utf-8") for side in _SIDES)
    with sources, targets:
        for source, target in pairs:
            print(*source, file=sources)
            print(*target, file=targets)
            vocabulary.update(source)
    return len(vocabulary)


def cost_of(command: Sequence[str], directory: str) -> Cost:
    began, peak = time.perf_counter(), 0
    run = psutil.Popen(command, cwd=directory, stdout=sys.stderr)
    while run.status() != psutil.STATUS_ZOMBIE:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(process.memory_info().rss for process in (run, *run.children(recursive=True)))
            )
        time.sleep(0.5)
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit("The run failed.")
    # The kernel knows the largest process's peak, however brief.
    peak = max(peak, usage.ru_maxrss * 1024)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak)


if __name__ == "__main__":
    main()
