"""How much planted noise the filter leaves out of a corpus, and how many real pairs go with it."""

import argparse
import random
import statistics
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from pipelines.config.data import Data
from pipelines.corpus.filtering import find_wrong
from pipelines.corpus.given_text import Raw
from reorder_tf.formats.lines import read_lines
from reorder_tf.runtime.sampling import spread_sample

Pair = tuple[str, str]
REAL, KINDS = "real", ("misaligned", "shifted", "foreign", "copied")
_STRETCHES, _OFFSETS = (10, 100), (-3, -2, -1, 1, 2, 3)


def planted(
    real: Sequence[Pair], foreign: Sequence[str], share: float, draw: random.Random
) -> tuple[list[Pair], list[str]]:
    """The corpus with `share` of its pairs spoilt, as many in each way, and the kind of every pair."""
    pairs, kinds, each = list(real), [REAL] * len(real), round(share * len(real) / len(KINDS))
    while (left := each - kinds.count("shifted")) > 0:
        size, offset = min(draw.randint(*_STRETCHES), max(left, _STRETCHES[0])), draw.choice(_OFFSETS)
        start = draw.randrange(len(real) - size)
        if set(kinds[start : start + size]) == {REAL}:
            for n in range(start, start + size):
                pairs[n], kinds[n] = (real[n][0], real[(n + offset) % len(real)][1]), "shifted"
    places = draw.sample([n for n, kind in enumerate(kinds) if kind == REAL], 3 * each)
    for n in places[:each]:
        pairs[n], kinds[n] = (real[n][0], draw.choice(real)[1]), "misaligned"
    for n in places[each : 2 * each]:
        source, target = real[n]
        sides = (_as_long(source, foreign, draw), target), (source, _as_long(target, foreign, draw))
        pairs[n], kinds[n] = draw.choice(sides), "foreign"
    for n in places[2 * each :]:
        pairs[n], kinds[n] = (real[n][0], real[n][0]), "copied"
    # What came out as it was is no noise.
    return pairs, [REAL if new == old else kind for new, old, kind in zip(pairs, real, kinds, strict=True)]


def _as_long(text: str, foreign: Sequence[str], draw: random.Random) -> str:
    """Foreign words of about the same length, so that the length gives nothing away."""
    words = " ".join(draw.choices(foreign, k=10)).split()
    line = words.pop(0)
    while words and len(line) + len(words[0]) / 2 < len(text):
        line += " " + words.pop(0)
    return line


def measure(pairs: Sequence[Pair], kinds: Sequence[str], data: Data, shown: int) -> str:
    began = time.process_time()
    rows = enumerate(Raw(0, n, *pair) for n, pair in enumerate(pairs, 1))
    wrong = {pair.number: pair.reason for pair in find_wrong(data, rows)}
    seconds = time.process_time() - began
    lost = [n for n in wrong if kinds[n] == REAL]
    for n in spread_sample(lost, len(lost), shown):
        print(f"  {wrong[n]}: {' | '.join(pairs[n])}")

    def share(*chosen: str) -> float:
        return statistics.mean(n in wrong for n, kind in enumerate(kinds) if kind in chosen)

    found = [f"{kind} {share(kind):.1%}" for kind in KINDS if kind in kinds]
    noise = f"noise left out {share(*KINDS):.1%} ({', '.join(found)}); " if found else ""
    return f"{noise}real pairs lost {share(REAL):.2%}; {len(pairs):,} pairs in {seconds:.1f} CPU seconds"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="sentences, one a line")
    parser.add_argument("target", type=Path, help="their translations")
    parser.add_argument("foreign", type=Path, help="sentences in a third language")
    parser.add_argument("--lines", type=int, help="lines to take (default: all)")
    parser.add_argument("--noise", type=float, nargs="+", default=[0.15, 0], help="the shares to spoil")
    parser.add_argument("--show", type=int, default=0, help="print so many of the real pairs that are lost")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    rows = zip(read_lines(given.source), read_lines(given.target), strict=True)
    real = [pair for pair in islice(rows, given.lines) if all(map(str.strip, pair))]
    foreign, data = list(read_lines(given.foreign)), Data(source=given.source, target=given.target)
    for share in given.noise:
        pairs, kinds = planted(real, foreign, share, random.Random(given.seed))
        print(f"{share:4.0%} noise: {measure(pairs, kinds, data, given.show)}", flush=True)


if __name__ == "__main__":
    main()
