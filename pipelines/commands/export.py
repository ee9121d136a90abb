"""Export finished runs as one SavedModel. Two or more make an ensemble.

It is scored on the first run's dev and test text, and published if it is shown to be no worse than
the newest version. A change of --memory or --glossary alone is always published, and trains nothing.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipelines.commands.common import APPROVED_KEYS, print_lines
from pipelines.commands.run import add_force_push, outcome
from pipelines.config.run import Config


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("workdirs", type=Path, nargs="+", metavar="WORKDIR")
    parser.add_argument(
        "--export-dir", type=Path, metavar="DIR", help="TF Serving's base path (default: the first run's)."
    )
    for key in APPROVED_KEYS:
        parser.add_argument(
            f"--{key}", type=Path, action="append", metavar="FILE", help=Config.model_fields[key].description
        )
    add_force_push(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    from pipelines import running
    from pipelines.store.finished_run import FinishedRun

    first, *others = given.workdirs
    config = FinishedRun(first).config
    # The work directory has its own copy of the last run's corrections, whose files may have gone.
    changes = {key: (paths := getattr(given, key)) and tuple(paths) for key in APPROVED_KEYS}
    changes |= {"workdir": first, "export_dir": given.export_dir or config.export_dir}
    print_lines(outcome(running.export(config.model_copy(update=changes), others, given.force_push)))
