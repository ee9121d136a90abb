"""Export finished runs as one SavedModel. Two or more make an ensemble.

It is scored on the first run's dev and test text, and published if it is shown to be no worse than
the newest version.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipelines.commands.common import print_lines
from pipelines.commands.run import add_force_push, outcome
from pipelines.workdir import claimed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("workdirs", type=Path, nargs="+", metavar="WORKDIR")
    parser.add_argument(
        "--export-dir", type=Path, metavar="DIR", help="TF Serving's base path (default: the first run's)."
    )
    add_force_push(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    from pipelines.finished_run import FinishedRun
    from pipelines.pipeline import Pipeline

    first, runs = given.workdirs[0], list(map(FinishedRun, given.workdirs))
    models, corpus, config = [model for run in runs for model in run.models], runs[0].corpus, runs[0].config
    pipeline = Pipeline(
        config.model_copy(update={"workdir": first, "export_dir": given.export_dir or config.export_dir}),
        force_push=given.force_push,
    )
    pipeline.summary |= {**corpus.facts, "models": [model.facts for model in models]}
    with claimed(first):
        list(pipeline.publish(corpus, models))
    print_lines(outcome(pipeline.summary))
