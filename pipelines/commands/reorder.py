"""Reorder tokenised sentences from their links, by the paper's heuristic rules."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from pipelines.commands.common import Input, add_encoding, print_lines
from reorder_tf.align.links import read_linked


def add_arguments(parser: ArgumentParser) -> None:
    add_linked_text(parser)
    parser.add_argument(
        "--output",
        choices=("text", "order"),
        default="text",
        help="The words (the default), or their indices from 0.",
    )
    parser.add_argument(
        "--stable", action="store_true", help="Words that share a target word keep their order."
    )
    parser.set_defaults(main=main)


def add_linked_text(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--source", type=Input, required=True, metavar="FILE", help="Tokenised sentences, one a line."
    )
    parser.add_argument(
        "--links",
        type=Input,
        required=True,
        metavar="FILE",
        help="Their links: Pharaoh (0-0 1-2) or GIZA++ A3.final.",
    )
    add_encoding(parser)


def main(given: Namespace) -> None:
    from reorder_tf.preorder.orders import heuristic_order

    linked = read_linked(given.source, given.links, given.encoding)
    print_lines(
        written(words, heuristic_order(len(words), links, given.stable), given.output)
        for words, links in linked
    )


def written(words: Sequence[str], order: Sequence[int], output: str) -> str:
    return " ".join(map(words.__getitem__ if output == "text" else str, order))
