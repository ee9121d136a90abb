"""Runs the defaults on the published benchmarks, and prints the table of docs/results.md.

Each folder holds train.*, dev.* and test.*. It takes hours, and goes on where it was stopped.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from reorder_tf.runtime.storage import read_json, write_json

_COLUMNS = "Corpus", "Pairs", "CPU minutes", "Dev BLEU", "Test BLEU", "Test chrF", "Published, on test"
_NEAR_MATCHES = ("--set", "near_matches=true")


class Benchmark(NamedTuple):
    label: str
    corpus: str  # The flag that names its folder.
    source: str
    target: str
    published: str
    flags: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.corpus}-{self.source}-{self.target}"


_CHEROKEE = Benchmark("ChrEn Chr-En", "chren", "chr", "en", "BLEU 15.8")
BENCHMARKS = (
    Benchmark(
        "Verbmobil Fa-En", "verbmobil", "fa", "en", "BLEU 30.5, on another test set", ("--pretokenized",)
    ),
    _CHEROKEE,
    _CHEROKEE._replace(label="the same, with near matches", published="", flags=_NEAR_MATCHES),
    Benchmark("ChrEn En-Chr", "chren", "en", "chr", "BLEU 12.7"),
    Benchmark("Multi30k En-De", "multi30k", "en", "de", "BLEU 41.0", ("--pretokenized",)),
    Benchmark("Spanish-Bribri", "bribri", "es", "bzd", "chrF 16.5"),
    Benchmark("Spanish to Shipibo-Konibo", "shipibo", "es", "shp", "chrF 32.9"),
)


def run(benchmark: Benchmark, folder: Path, home: Path) -> float:
    """Returns the CPU seconds that it took to finish the first time, over all its starts."""
    files = [
        f"--{prefix}{side}={folder / split}.{ending}"
        for split, prefix in (("train", ""), ("dev", "dev-"), ("test", "test-"))
        for side, ending in (("source", benchmark.source), ("target", benchmark.target))
    ]
    places = f"--workdir={home / 'work'}", f"--export-dir={home / 'export'}"
    home.mkdir(parents=True, exist_ok=True)
    cost = read_json(path) if (path := home / "cost.json").exists() else {"seconds": 0, "is_whole": False}
    command = [sys.executable, "-m", "pipelines", "run", *files, *places, *benchmark.flags]
    began, process = os.times(), subprocess.Popen(command, stdout=sys.stderr)
    try:
        process.wait()
    finally:
        failed, ended = process.wait(), os.times()  # After Ctrl-C, the run stops by itself.
        if not cost["is_whole"]:
            spent = ended.children_user + ended.children_system - began.children_user - began.children_system
            write_json(path, cost := {"seconds": cost["seconds"] + spent, "is_whole": not failed})
    if failed:
        sys.exit(f"{benchmark.name} did not finish. The same command goes on from there.")
    return cost["seconds"]


def row_of(benchmark: Benchmark, summary: dict[str, Any], seconds: float) -> list[str]:
    """The memory is off, unless the row is about it. Dev scores never have it."""
    dev, test = (summary["network_scores"][split] for split in ("dev", "test"))
    before = [f"{summary['pairs']['train']:,}", f"{seconds / 60:.0f}", f"{dev['bleu']:.1f}"]
    if benchmark.flags == _NEAR_MATCHES:
        before, test = ["", "", ""], summary["scores"]["test"]
    return [benchmark.label, *before, f"{test['bleu']:.1f}", f"{test['chrf']:.1f}", benchmark.published]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("into", type=Path, help="Gets a folder for each training.")
    for corpus in dict.fromkeys(benchmark.corpus for benchmark in BENCHMARKS):
        parser.add_argument(f"--{corpus}", type=Path, metavar="DIR")
    given = parser.parse_args()
    rows = [list(_COLUMNS), ["---"] * len(_COLUMNS)]
    for benchmark in BENCHMARKS:
        if folder := getattr(given, benchmark.corpus):
            seconds = run(benchmark, folder, home := given.into / benchmark.name)
            rows.append(row_of(benchmark, read_json(home / "work" / "summary.json"), seconds))
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
