"""Races our preorderer against google/topdown-btg-preordering, on the same links and word classes.

Both sides of TRAIN, DEV and TEST are aligned together, so that unseen sentences have links to be scored on.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from reorder_tf.align import align
from reorder_tf.align.links import Links, format_links
from reorder_tf.formats.lines import read_lines
from reorder_tf.preorder import Preorderer, score_orders, train_preorderer
from reorder_tf.text.rules import split_on_spaces

Result = TypeVar("Result")
Sentence = tuple[list[str], list[str], Links]
_TIMED_SENTENCES = 10_000  # Enough that loading a model hardly counts.


def timed(work: Callable[..., Result], *arguments: object, **options: object) -> tuple[Result, float]:
    began = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - began


def report(name: str, orders: Sequence[Sequence[int]], splits: list[list[Sentence]], times: str = "") -> None:
    _, dev, test = splits
    dev_tau = score_orders(orders[: len(dev)], [links for *_, links in dev]).tau
    test_tau = score_orders(orders[len(dev) :][: len(test)], [links for *_, links in test]).tau
    print(f"{name:24} dev tau {dev_tau:.4f}  test tau {test_tau:.4f}  {times}", flush=True)


def speeds(training: float, applying: float) -> str:
    return f"training {training:.0f} s  {_TIMED_SENTENCES / applying:,.0f} sentences/s"


def order_all(ours: Preorderer, sentences: list[list[str]]) -> list[list[int]]:
    return list(map(ours.order, sentences))


def annotation(words: list[str], ours: Preorderer) -> str:
    layers = ours.annotator.ids(words).T[1:].tolist()
    return "\t".join([" ".join(words), *(" ".join(map(str, layer)) for layer in layers)]) + "\n"


def run_peer(
    peer: Path, passes: int, ours: Preorderer, train: list[Sentence], unseen: list[list[str]]
) -> tuple[list[list[int]], str]:
    with tempfile.TemporaryDirectory() as scratch:
        words, links, model, text, orders = (Path(scratch, name) for name in "abcde")
        linked = [sentence for sentence in train if sentence[2]]  # The peer aborts on the others.
        words.write_text("".join(annotation(source, ours) for source, _, _ in linked))
        links.write_text("".join(f"{len(s)}-{len(t)} ||| {format_links(a)}\n" for s, t, a in linked))
        text.write_text("".join(annotation(source, ours) for source in unseen))
        training = ["-input_annot", words, "-input_align", links, "-output_model", model]
        applying = ["-input_model", model, "-input_annot", text, "-output_result", orders]
        commands = (
            [peer / "tdbtg_preorderer_train", *training, "-training_iterations", str(passes)],
            [peer / "tdbtg_preorderer_parse", *applying],
        )
        seconds = [timed(subprocess.run, command, check=True, capture_output=True)[1] for command in commands]
        return [list(map(int, line.split())) for line in read_lines(orders)], speeds(*seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a directory of tokenised {train,dev,test}.LANGUAGE files")
    parser.add_argument("languages", nargs=2)
    parser.add_argument("--pairs", type=int, help="use only the first training pairs")
    parser.add_argument("--peer", type=Path, help="the directory of the peer's two programs")
    parser.add_argument("--peer-passes", type=int, nargs="+", default=[5, 20], help="20 is its default")
    given = parser.parse_args()

    def read(split: str, language: str) -> list[list[str]]:
        lines = read_lines(given.data / f"{split}.{language}")
        return list(map(split_on_spaces, lines))[: given.pairs if split == "train" else None]

    sides = [[read(split, language) for split in ("train", "dev", "test")] for language in given.languages]
    links = iter(align(*([s for split in side for s in split] for side in sides), symmetrize="intersection"))
    splits = [
        [(s, t, next(links)) for s, t in zip(*split, strict=True)] for split in zip(*sides, strict=True)
    ]
    train, held_out = splits[0], [source for split in splits[1:] for source, _, _ in split]
    unseen = [held_out[number % len(held_out)] for number in range(_TIMED_SENTENCES)]
    report("unchanged", [range(len(words)) for words in held_out], splits)

    sources, _, train_links = zip(*train, strict=True)
    for method in ("nakagawa", "extended"):
        train_preorderer(sources[:50], train_links[:50], method=method).order(unseen[0])  # Compiles, once.
        ours, training = timed(train_preorderer, sources, train_links, method=method)
        orders, applying = timed(order_all, ours, unseen)
        report(f"ours, {method}", orders, splits, speeds(training, applying))
    for passes in given.peer_passes if given.peer else ():
        orders, times = run_peer(given.peer, passes, ours, train, unseen)
        report(f"peer, {passes} passes", orders, splits, times)


if __name__ == "__main__":
    main()
