"""Train, export and publish a translation model.

With no data it runs a built-in synthetic example. A rerun does only what changed.
Options after -- go to Beam.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from pipelines.artifacts import Corpus, Evaluation
from pipelines.commands.common import CORPUS_KEYS, SPLIT_KEYS, add_config_flags, config_of, print_lines
from pipelines.workdir import STAGES, SUMMARY
from reorder_tf.text.lines import read_lines

KEYS = (*CORPUS_KEYS, *SPLIT_KEYS, "links", "classes", "treebank", "init_from", "workdir", "export_dir")
_SHOWN = 5


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser, KEYS)
    parser.add_argument(
        "--until",
        choices=STAGES,
        default="push",
        metavar="STAGE",
        help=f"Stop after one of: {', '.join(STAGES)}.",
    )
    add_force_push(parser)
    parser.set_defaults(main=main)


def add_force_push(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--force-push", action="store_true", help="Push without comparing with the version being served."
    )


def main(given: Namespace) -> None:
    config = config_of(given)
    from pipelines.pipeline import Pipeline

    pipeline = Pipeline(config, given.beam_options, force_push=given.force_push)
    summary = pipeline.run(given.until)
    if "scores" in summary:
        print_lines(_samples(pipeline.made(Corpus)[-1], pipeline.made(Evaluation)[0]))
    pairs = summary["pairs"]
    print_lines([f"Pairs: {pairs['read']:,} read, {pairs['kept']:,} kept, {pairs['train']:,} for training"])
    dropped = pipeline.workdir / summary["artifacts"]["corpus"][0] / "dropped.tsv"
    if pairs["dropped"] and dropped.exists():
        print_lines([f"Dropped lines: {dropped}"])
    print_lines([*outcome(summary), f"Summary: {pipeline.workdir / SUMMARY}"])


def outcome(summary: Mapping[str, Any]) -> Iterator[str]:
    for split, scores in summary.get("scores", {}).items():
        yield "{}: BLEU {bleu:.1f}, TER {ter:.1f}, chrF {chrf:.1f}".format(split.capitalize(), **scores)
    if export := summary.get("export"):
        yield (
            f"Pushed: {export['path']}"
            if export["pushed"]
            else f"Not pushed, because {export['reason']}: {export['path']}"
        )


def _samples(corpus: Corpus, evaluation: Evaluation) -> Iterator[str]:
    sources, _ = corpus.held_out("test")
    translations = read_lines(evaluation.path / "test.txt")
    yield "Some test sentences, and their translations:"
    for source, translation in zip(sources[:_SHOWN], translations, strict=False):
        yield f"  {source}\n  {translation}\n"
