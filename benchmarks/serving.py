"""How soon the command answers, and how fast `Translator` is, with the defaults. Models take turns."""

import argparse
import multiprocessing
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple


class Contender(NamedTuple):
    checkout: Path  # Whose code runs the model. So this file imports nothing of the project at its top.
    model: Path


@cache
def translator_of(contender: Contender) -> Any:
    sys.path.insert(0, str(contender.checkout))
    from pipelines.commands.translate import start_tensorflow

    start_tensorflow()
    from reorder_tf import Translator

    return Translator.load(contender.model)


def request_time(contender: Contender, lines: Sequence[str]) -> float:
    translator, began = translator_of(contender), time.perf_counter()
    translator.translate(lines)
    return time.perf_counter() - began


def first_answer_time(contender: Contender, line: str) -> float:
    command = [sys.executable, "-m", "pipelines", "translate", "--model", str(contender.model)]
    began = time.perf_counter()
    pipes: dict[str, Any] = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
    }
    with subprocess.Popen(command, cwd=contender.checkout, text=True, **pipes) as process:
        assert process.stdout
        print(line, file=process.stdin, flush=True)
        if not process.stdout.readline():
            sys.exit(f"{contender.model} gave no answer.")
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument(
        "--versus", type=Path, nargs=2, action="append", default=[], metavar=("CHECKOUT", "MODEL")
    )
    parser.add_argument("--sentences", type=int, default=500)
    parser.add_argument("--starts", type=int, default=3)
    given = parser.parse_args()
    lines = given.text.read_text("utf-8").removesuffix("\n").split("\n")[: given.sentences]
    named = [*((Path(__file__).parents[1], model) for model in given.models), *given.versus]
    contenders = [Contender(checkout.resolve(), model.resolve()) for checkout, model in named]

    starts = [[first_answer_time(entrant, lines[0]) for entrant in contenders] for _ in range(given.starts)]
    for entrant, seconds in zip(contenders, zip(*starts, strict=True), strict=True):
        print(f"{entrant.model}: first answer after {median(seconds):.1f} s", flush=True)

    pools = {entrant: ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) for entrant in contenders}

    def turn(lines: Sequence[str]) -> list[float]:
        return [pool.submit(request_time, entrant, lines).result() for entrant, pool in pools.items()]

    turn(lines)  # To warm up.
    for size in 1, 64:
        turns = [turn(lines[start : start + size]) for start in range(0, len(lines), size)]
        for entrant, seconds in zip(contenders, zip(*turns, strict=True), strict=True):
            speed = f"{len(lines) / sum(seconds):.0f} sentences/s, median {1000 * median(seconds):.1f} ms"
            print(f"{entrant.model}: requests of {size}: {speed}", flush=True)
    for pool in pools.values():
        pool.shutdown()


if __name__ == "__main__":
    main()
