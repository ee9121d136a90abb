"""An aligner's error rate on gold links. It sees the text of every split, and is scored on test."""

import argparse
from pathlib import Path
from typing import get_args

from reorder_tf.align import error_rate
from reorder_tf.align.aligner import Aligner
from reorder_tf.align.links import parse_links
from reorder_tf.align.symmetrize import GROW_DIAG_FINAL_AND, symmetrized
from reorder_tf.formats.lines import read_lines
from reorder_tf.pretrained.encoder import find_encoder
from reorder_tf.settings import AlignMethod
from reorder_tf.text.rules import split_on_spaces

Rows = list[tuple[str, ...]]  # Source, target and links.


def xlwa(directory: Path, split: str) -> Rows:
    return [tuple(line.split("\t")) for line in read_lines(directory / f"{split}.tsv")]


def kftt(directory: Path, split: str) -> Rows:
    files = (read_lines(directory / f"{name}-{split}.txt") for name in ("japanese", "english", "align"))
    return list(zip(*files, strict=True))


def report(name: str, test: Rows, others: Rows, method: str, encoder: str | None) -> None:
    pairs = [(split_on_spaces(source), split_on_spaces(target)) for source, target, _ in test + others]
    sure, possible = zip(*(parse_links(links, name) for *_, links in test), strict=True)
    scored, similarities = pairs[: len(test)], None
    if encoder:
        from reorder_tf.graph.encoder.corpus import similarities_by, survey

        use, problem = survey(find_encoder(encoder), pairs)
        similarities = None if problem else similarities_by(use)(scored)
    directions = Aligner.train(pairs, method).directions(scored, similarities)
    links = [symmetrized(forward, reverse, GROW_DIAG_FINAL_AND) for forward, reverse in directions]
    helped = f" with the pretrained {encoder}" if similarities else ""
    print(f"{name:6} {method:10} {error_rate(links, sure, possible):.1%}{helped}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xlwa", type=Path, help="one language's directory of XL-WA")
    parser.add_argument("kftt", type=Path, nargs="?", help="the directory of KFTT's gold alignments")
    parser.add_argument("--method", choices=get_args(AlignMethod), default="eflomal")
    parser.add_argument("--encoder", help="as for `reorder-tf align`")
    given = parser.parse_args()
    how = given.method, given.encoder
    report("XL-WA", xlwa(given.xlwa, "test"), xlwa(given.xlwa, "dev") + xlwa(given.xlwa, "train"), *how)
    if given.kftt:
        report("KFTT", kftt(given.kftt, "test"), kftt(given.kftt, "dev"), *how)


if __name__ == "__main__":
    main()
