"""Export finished runs as one SavedModel. Two or more make an ensemble.

It is scored on the first run's dev and test text, and published unless it is worse than the newest version.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipelines.artifacts import Corpus, Model
from pipelines.commands.common import print_lines
from pipelines.commands.run import outcome
from pipelines.config import Config
from pipelines.workdir import SUMMARY, claimed, finished, read_summary
from reorder_tf.storage import reading


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("workdirs", type=Path, nargs="+", metavar="WORKDIR")
    parser.add_argument(
        "--export-dir", type=Path, metavar="DIR", help="TF Serving's base path (default: the first run's)."
    )
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    from pipelines.pipeline import Pipeline

    first = given.workdirs[0]
    models = [model for workdir in given.workdirs for model in finished(workdir, "train", Model)]
    corpus = finished(first, "corpus", Corpus)[-1]
    with reading(first / SUMMARY):
        config = Config.model_validate(read_summary(first)["config"])
    pipeline = Pipeline(
        config.model_copy(update={"workdir": first, "export_dir": given.export_dir or config.export_dir})
    )
    pipeline.summary |= {**corpus.facts, "models": [model.facts for model in models]}
    with claimed(first):
        list(pipeline.publish(corpus, models))
    print_lines(outcome(pipeline.summary))
