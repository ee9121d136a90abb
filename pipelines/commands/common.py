"""Flags and streams that commands share.

A flag of type `Input` or `Directory` may name a place in an object store. A flag of type `Path` may not.
"""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import decode_lines
from reorder_tf.runtime.scratch import addressed
from reorder_tf.runtime.stores.address import Address, located
from reorder_tf.runtime.stores.copies import copy_of, fetched


class Input(str):
    """A file or a folder that is downloaded before the command starts."""


class Directory(str):
    """A folder from which the command downloads only what it needs."""


def as_local(flag: object) -> object:
    """A flag's value, with each address replaced by the path of its local copy."""
    match flag:
        case Input():
            return fetched(flag)
        case Directory():
            return copy_of(flag)
        case Path() if isinstance(address := located(flag), Address):
            raise InputError(f"{address} names a remote place, and this flag takes only a local path.")
        case list():
            return list(map(as_local, flag))
    return flag


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", default="utf-8", metavar="NAME", help="The text's encoding (default: utf-8)."
    )


def positive(text: str) -> int:
    """The type of a flag that takes a whole number from 1."""
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def input_lines(encoding: str) -> Iterator[str]:
    return decode_lines(sys.stdin.buffer, "standard input", encoding)


def print_lines(lines: Iterable[str], at_once: bool = False) -> None:
    """Prints in UTF-8. With `at_once`, a program at the other end of a pipe gets each line without delay."""
    for line in lines:
        sys.stdout.buffer.write(addressed(line).encode(errors="surrogateescape") + b"\n")
        if at_once:
            sys.stdout.buffer.flush()
    sys.stdout.buffer.flush()
