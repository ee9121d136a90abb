"""Flags and streams that commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator

from reorder_tf.formats.lines import decode_lines
from reorder_tf.runtime.scratch import addressed


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", default="utf-8", metavar="NAME", help="The text's encoding (default: utf-8)."
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def input_lines(encoding: str) -> Iterator[str]:
    return decode_lines(sys.stdin.buffer, "standard input", encoding)


def print_lines(lines: Iterable[str], at_once: bool = False) -> None:
    """Always UTF-8. With `at_once`, a program at the other end of a pipe gets each line as it is made."""
    for line in lines:
        sys.stdout.buffer.write(addressed(line).encode(errors="surrogateescape") + b"\n")
        if at_once:
            sys.stdout.buffer.flush()
    sys.stdout.buffer.flush()
