"""`serve --examples`: how many words get a gloss, how many glosses are right, and what it all costs."""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import psutil

from reorder_tf.formats.lines import read_lines
from reorder_tf.lexicon.concordance import Concordance, PairIndex, TextPair
from reorder_tf.lexicon.word_table import SIDES, WordTable
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter

SAMPLE = 50_000


def read_pairs(source: Path, target: Path) -> list[TextPair]:
    return list(zip(read_lines(source), read_lines(target), strict=True))


def build(pairs: Sequence[TextPair], languages: Sequence[str]) -> tuple[Concordance, list[Splitter]]:
    sample = spread_sample(pairs, len(pairs), SAMPLE)
    splitters = [
        Splitter(rules_for(languages[side], sample=[pair[side] for pair in sample])) for side in SIDES
    ]
    table = WordTable.learn([(splitters[0].words(a), splitters[1].words(b)) for a, b in sample], splitters)
    return Concordance(PairIndex(pairs, splitters), table, [], []), splitters


def judge(concordance: Concordance, dev: Sequence[TextPair], side: int, other: Splitter) -> None:
    """A gloss counts as right if the reference holds it. Another reference shows the level of chance."""
    counts: Counter[str] = Counter()
    references = [set(other.normalized(other.words(pair[1 - side]))) for pair in dev]
    milliseconds = []
    for number, pair in enumerate(dev):
        began = time.process_time()
        examples = concordance.examples(pair[side], side)
        milliseconds.append(1000 * (time.process_time() - began))
        counts["similar"] += bool(examples["similar"])
        for gloss in (gloss for gloss in examples["gloss"] if any(map(str.isalpha, gloss["word"]))):
            counts["words"] += 1
            if senses := other.normalized(gloss["senses"]):
                counts["glossed"] += 1
                counts["first"] += senses[0] in references[number]
                counts["any"] += not references[number].isdisjoint(senses)
                counts["chance"] += senses[0] in references[(number + len(dev) // 2) % len(dev)]
    first, some, chance = (counts[name] / counts["glossed"] for name in ("first", "any", "chance"))
    print(
        f"  {counts['glossed'] / counts['words']:.0%} of {counts['words']:,} words get a gloss.",
        f"The reference holds the first sense of {first:.0%} (chance: {chance:.0%}), any of {some:.0%}.",
        f"\n  {counts['similar'] / len(dev):.0%} of the sentences get a similar pair. CPU time a sentence:",
        f"median {np.median(milliseconds):.1f} ms, 99th percentile {np.percentile(milliseconds, 99):.1f} ms.",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="It holds train.SOURCE, dev.SOURCE and the same for TARGET."
    )
    parser.add_argument("languages", nargs=2, metavar="LANGUAGE")
    given = parser.parse_args()
    process = psutil.Process()
    before, began = process.memory_info().rss, time.process_time()
    pairs, dev = (
        read_pairs(*(given.folder / f"{name}.{code}" for code in given.languages))
        for name in ("train", "dev")
    )
    concordance, splitters = build(pairs, given.languages)
    print(f"{len(pairs):,} pairs: the word table and the index took {time.process_time() - began:.0f} CPU s.")
    for side in SIDES:
        print(f"{given.languages[side]} to {given.languages[1 - side]}:")
        judge(concordance, dev, side, splitters[1 - side])
    print(f"Memory grew by {(process.memory_info().rss - before) / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
