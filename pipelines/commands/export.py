"""Export finished runs as one SavedModel. Two or more make an ensemble.

It is scored on the first run's dev and test text, and published if it is shown to be no worse than
the newest version. A change of --memory, --glossary, --dictionary or --negators is always published,
and trains nothing.
"""

from argparse import ArgumentParser, Namespace

from pipelines.commands.common import Directory, add_encoding, print_lines
from pipelines.commands.run import add_force_push, check_published, outcome
from pipelines.commands.setting_flags import APPROVED_KEYS, add_setting_flags, flags_of
from pipelines.config.reading import for_export


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("workdirs", type=Directory, nargs="+", metavar="WORKDIR")
    parser.add_argument(
        "--export-dir",
        type=Directory,
        metavar="DIR",
        help="TF Serving's base path (default: the first run's).",
    )
    add_setting_flags(
        parser, (*APPROVED_KEYS, "negators"), "A setting that needs no training, such as remember=false."
    )
    add_encoding(parser)
    add_force_push(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    from pipelines import running
    from pipelines.store.finished_run import FinishedRun

    first, *others = given.workdirs
    finished = FinishedRun(first).config
    places = {"workdir": first, "export_dir": given.export_dir or finished.export_dir}
    config = for_export(finished, flags_of(given) | places, given.set)
    summary = running.export(config, others, given.force_push, given.encoding)
    print_lines(outcome(summary))
    check_published(config, summary)
