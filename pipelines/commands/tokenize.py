"""Split standard input into the words that links and orders index."""

from argparse import ArgumentParser, Namespace

from pipelines.commands.common import add_encoding, input_lines, print_lines
from reorder_tf.text import tokenize


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lang",
        default="",
        metavar="CODE",
        help="The text's language, by code or name. Some have rules of their own.",
    )
    add_encoding(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    print_lines((" ".join(tokenize(line, given.lang)) for line in input_lines(given.encoding)), at_once=True)
