"""Free a work directory's cache. Models, checkpoints, their text, the splits and reports stay."""

from argparse import ArgumentParser, Namespace

from pipelines.commands.common import Directory, print_lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("workdir", type=Directory, metavar="WORKDIR")
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    from pipelines.store.workdir import free_cache

    print_lines([f"Freed {free_cache(given.workdir) / 1e6:,.1f} MB. Every model is kept."])
