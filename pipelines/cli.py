"""The command line. Results go to stdout; progress, warnings and errors to stderr."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import reorder_tf
from pipelines.commands.common import as_local
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import say

_COMMANDS = (
    *("run", "translate", "serve", "score", "export", "clean", "experiment"),
    *("pair", "suggest", "corpus", "tokenize", "align", "reorder", "preorder"),
)
_BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def make_parser(wanted: Sequence[str] = ()) -> argparse.ArgumentParser:
    """A parser for the `wanted` commands, or else for all. Importing all takes half a second longer."""
    parser = argparse.ArgumentParser(
        prog="reorder-tf", description="Translation models for small parallel corpora."
    )
    parser.add_argument("--version", action="version", version=f"reorder-tf {reorder_tf.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [name for name in _COMMANDS if name in wanted] or _COMMANDS:
        command = import_module(f"pipelines.commands.{name}")
        purpose = command.__doc__ or ""
        command.add_arguments(
            commands.add_parser(name, help=purpose.split("\n")[0], description=purpose, allow_abbrev=False)
        )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command, and returns its exit code."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    takes_beam = "--" in words and words[0] in ("run", "translate", "experiment")
    end = words.index("--") if takes_beam else len(words)
    flags = words[:end]
    if "--negators" in flags:
        from pipelines.commands.setting_flags import with_affixes_attached

        flags = with_affixes_attached(flags)
    given = make_parser(words[:1]).parse_args(
        flags, argparse.Namespace(words=words, beam_options=words[end + 1 :])
    )
    # Beam warns of cloud clients that we do not use, and logs a traceback for each error that it also raises.
    logging.basicConfig(level=logging.CRITICAL)
    try:
        local = argparse.Namespace(**{name: as_local(flag) for name, flag in vars(given).items()})
        code = given.main(local)
        sys.stdout.flush()
    except InputError as error:
        say(f"Error: {error}")
        return _BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted. Finished work is kept.", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit.
        return _PIPE_CLOSED
    except OSError as error:
        say(f"Error: {error}. Finished work is kept; fix the cause and repeat the command.")
        return _BAD_INPUT
    return code or 0
