"""Peak memory and time of the worst requests that the limits allow, at the widest beam."""

import argparse
import resource
import time
from itertools import cycle, islice
from pathlib import Path

from reorder_tf import Translator
from reorder_tf.formats.lines import read_lines
from reorder_tf.limits import MAX_BEAM, MAX_BYTES, MAX_REQUEST_BYTES, MAX_SENTENCE_WORDS, OK


def filled(start: str, unit: str, size: int) -> str:
    return start + unit * ((size - len(start.encode())) // len(unit.encode()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("text", type=Path, help="in the source language")
    parser.add_argument("--kinds", nargs="+", default=["short and one long", "long", "spans"])
    parser.add_argument("--bytes", type=int, default=MAX_REQUEST_BYTES, help="of the larger request")
    parser.add_argument("--n-best", type=int, default=1, help="above 1, less fits into one request")
    given = parser.parse_args()
    words = [word for line in read_lines(given.text) for word in line.split() if word.isalpha()]
    long = (
        " ".join(islice(cycle(sorted(set(words), key=lambda word: (-len(word), word))), MAX_SENTENCE_WORDS))
        + "\n\n"
    )
    units = {
        "short and one long": (long, f"{min(words, key=len)}\n"),
        "long": ("", long),
        "spans": ("", "<b>%s</b> 1 "),
    }
    translator = Translator.load(given.model)
    translator.search([long])
    for kind in given.kinds:
        for size in (given.bytes // 10, given.bytes):
            rows = [filled(*units[kind], min(size, MAX_BYTES))] * max(size // MAX_BYTES, 1)
            began = time.process_time()
            answers = translator.search(rows, beam=MAX_BEAM, n_best=given.n_best, memory=False)
            seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            accepted = all(answer["status"] == OK for answer in answers)
            print(
                f"{kind}, {size:,} bytes: {seconds:.1f} s, peak so far {peak / 1e6:.2f} GB, {accepted=}",
                flush=True,
            )


if __name__ == "__main__":
    main()
