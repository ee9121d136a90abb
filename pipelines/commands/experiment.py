"""Learn whether reordering helps on your corpus: train the paper's models, and write a report.

It shares its work with `run`, publishes nothing, and resumes when repeated. Options after -- go to Beam.
"""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from pipelines.artifacts import digest_of
from pipelines.commands.common import Input, positive, print_lines
from pipelines.commands.run import KEYS
from pipelines.commands.setting_flags import add_config_flags, config_of
from pipelines.corpus import example
from pipelines.experiment.plan import ROWS, UPPER_BOUND
from pipelines.store.layout import EXAMPLE, REPORTS
from pipelines.store.workdir import claimed
from reorder_tf.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser, KEYS)
    parser.add_argument(
        "--rows",
        type=_row,
        nargs="+",
        metavar="ROW[:SEEDS]",
        help=f"Some of: {', '.join(ROWS)} (default: all). ROW:N trains that row with N seeds.",
    )
    parser.add_argument("--seeds", type=positive, default=3, metavar="N", help="For each row (default: 3).")
    parser.add_argument("--both-ways", action="store_true", help="Also translate from target to source.")
    parser.add_argument(
        "--sizes", type=positive, nargs="+", default=[], metavar="PAIRS", help="Train on this many pairs."
    )
    parser.add_argument(
        "--also-test",
        type=Input,
        nargs=2,
        action="append",
        default=[],
        metavar=("SOURCE", "TARGET"),
        help="A further test set.",
    )
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    config = config_of(given)
    usual = dict.fromkeys(
        name
        for name, row in ROWS.items()
        if not (name == UPPER_BOUND and config.links) and not (config.pretrained and "ri" in row.variants)
    )
    seeds = {name: count or given.seeds for name, count in given.rows or usual.items()}
    if UPPER_BOUND in seeds and config.links:
        raise InputError(f"The {UPPER_BOUND} row must align the references, so it cannot go with --links.")

    from pipelines.experiment.plan import studies
    from pipelines.experiment.report import FIGURES, PAGE, table, write_report
    from pipelines.experiment.running import Experiment

    workdir, command = config.home, shlex.join(["reorder-tf", *given.words])
    directory = workdir / REPORTS / digest_of(command)[:8]
    with claimed(workdir):
        data = example.write_corpus(workdir / EXAMPLE) if config.is_example else config.data
        config = config.model_copy(update={"workdir": workdir, "data": data})
        planned = studies(config, given.also_test, given.sizes, given.both_ways)
        for results in Experiment(seeds, given.beam_options).run(planned):
            write_report(directory, command, results)
    print_lines(line for study in results for line in table(study))
    print_lines([f"Report: {directory / PAGE}", f"Figures: {directory / FIGURES}"])


def _row(text: str) -> tuple[str, int | None]:
    name, colon, seeds = text.partition(":")
    if name not in ROWS:
        raise ArgumentTypeError(f"{name!r} is not one of {', '.join(ROWS)}")
    return name, positive(seeds) if colon else None
