"""How close the heuristic rules come to the authors' own reordering of a corpus."""

import argparse
from collections import Counter
from pathlib import Path
from statistics import mean

from reorder_tf.align import align
from reorder_tf.formats.lines import read_lines
from reorder_tf.preorder import heuristic_order
from reorder_tf.preorder.orders import kendall_tau
from reorder_tf.text.rules import split_on_spaces


def places(words: list[str], reordered: list[str]) -> list[tuple[int, int]]:
    """Links each word to its place. Repeated words are taken to keep their order."""
    ours, theirs = (sorted(range(len(side)), key=side.__getitem__) for side in (words, reordered))
    return list(zip(ours, theirs, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "target", "reordered"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--method", default="ibm4", help="the aligner; the authors ran GIZA++")
    given = parser.parse_args()
    sources, targets, reordered = (
        list(map(split_on_spaces, read_lines(path))) for path in (given.source, given.target, given.reordered)
    )
    rows = zip(sources, reordered, align(sources, targets, method=given.method), strict=True)
    usable = [(words, theirs, links) for words, theirs, links in rows if Counter(words) == Counter(theirs)]
    print(f"{len(usable):,} of {len(sources):,} reordered lines hold the words of their source")
    for name in ("unchanged", "hg", "hg_stable"):
        taus, same = [], []
        for words, theirs, links in usable:
            order = heuristic_order(len(words), () if name == "unchanged" else links, name == "hg_stable")
            ours = [words[word] for word in order]
            taus.append(kendall_tau(range(len(ours)), places(ours, theirs)))
            same.append(ours == theirs)
        print(f"{name:10} tau {mean(taus):.3f}  identical {mean(same):.1%}")


if __name__ == "__main__":
    main()
