"""Exports' load time, throughput from raw text, and latency, with the memory off. Several take turns."""

import argparse
import resource
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from reorder_tf import Translator
from reorder_tf.evaluation.scores import bleu
from reorder_tf.formats.lines import read_lines
from reorder_tf.runtime.tensorflow_start import start_tensorflow


def timed(translator: Translator, lines: Sequence[str]) -> float:
    began = time.perf_counter()
    translator.translate(lines, memory=False)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--references", type=Path)
    parser.add_argument("--sentences", type=int, default=1024)
    parser.add_argument("--alone", type=int, default=200, help="requests of one sentence")
    given = parser.parse_args()
    start_tensorflow()
    lines = list(read_lines(given.text))[: given.sentences]

    translators = {}
    for model in given.models:
        began = time.perf_counter()
        translators[model] = translator = Translator.load(model)
        loading = time.perf_counter() - began
        print(f"{model}: load {loading:.1f} s, first request {timed(translator, lines[:1]):.1f} s")
        translations = translator.translate(lines, memory=False)
        if given.references:
            references = list(read_lines(given.references))[: given.sentences]
            print(f"{model}: BLEU {bleu(translations, references, '13a'):.1f}")

    for size, count in (64, len(lines)), (len(lines), len(lines)), (1, given.alone):
        turns = [
            [timed(translator, lines[start : start + size]) for translator in translators.values()]
            for start in range(0, count, size)
        ]
        for model, seconds in zip(translators, zip(*turns, strict=True), strict=True):
            print(
                f"{model}: requests of {size}: {count / sum(seconds):.0f} sentences/s,",
                f"median {1000 * median(seconds):.0f} ms",
            )
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main()
