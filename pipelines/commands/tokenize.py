"""Split standard input into the words that links and orders index."""

from argparse import ArgumentParser, Namespace

from pipelines.commands.common import add_encoding, input_lines, print_lines
from reorder_tf.text import tokenize
from reorder_tf.text.letters import checked_letters


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lang",
        default="",
        metavar="CODE",
        help="The text's language, by code or name. Some languages have special rules.",
    )
    parser.add_argument(
        "--letters", default="", metavar="SIGNS", help="Signs that the language writes as letters, such as +."
    )
    add_encoding(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    letters = checked_letters(given.letters)
    lines = (" ".join(tokenize(line, given.lang, letters)) for line in input_lines(given.encoding))
    print_lines(lines, at_once=True)
