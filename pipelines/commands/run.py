"""Train, export and publish a translation model.

With no data it runs a built-in synthetic example. A rerun does only what changed.
Options after -- go to Beam.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from pipelines.artifacts import SPLIT_NAMES, Corpus, Evaluation
from pipelines.commands.common import print_lines
from pipelines.commands.setting_flags import (
    APPROVED_KEYS,
    CORPUS_KEYS,
    SPLIT_KEYS,
    add_config_flags,
    config_of,
)
from pipelines.config.run import RULINGS, Config
from pipelines.reports.pretrained import pretrained_line, suggestion
from pipelines.reports.verdict import comparisons, reader_lines, spans_line, verdict
from pipelines.store.layout import STAGES, SUMMARY
from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines

KEYS = (
    *CORPUS_KEYS,
    *SPLIT_KEYS,
    "letters",
    "negators",
    "links",
    "classes",
    "treebank",
    "encoder",
    "pretrained",
    "init_from",
    "monolingual",
    "workdir",
    "export_dir",
)
_SHOWN = 5


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser, (*KEYS, *APPROVED_KEYS, "time_limit"))
    parser.add_argument(
        "--until",
        choices=STAGES,
        default="push",
        metavar="STAGE",
        help=f"Stop after one of: {', '.join(STAGES)}.",
    )
    parser.add_argument(
        "--both-ways", action="store_true", help="Then train and publish the opposite direction too."
    )
    add_force_push(parser)
    parser.set_defaults(main=main)


def add_force_push(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--force-push", action="store_true", help="Push without comparing with the version being served."
    )


def main(given: Namespace) -> None:
    config = config_of(given)
    from pipelines import running

    if given.both_ways and config.time_limit:
        config = config.model_copy(update={"time_limit": config.time_limit / 2})
    options = given.until, given.beam_options, given.force_push
    _report(config, summary := running.run(config, *options))
    if given.both_ways:
        print_lines(["", "The opposite direction:"])
        _report(*running.run_reverse(config, config.home / summary["artifacts"]["corpus"][-1], *options))


def _report(config: Config, summary: Mapping[str, Any]) -> None:
    paths = {stage: [config.home / path for path in made] for stage, made in summary["artifacts"].items()}
    if "evaluate" in paths:
        print_lines(_samples(Corpus(paths["corpus"][-1], ""), Evaluation(paths["evaluate"][0], "")))
    pairs, dropped = summary["pairs"], paths["corpus"][0] / "dropped.tsv"
    print_lines([f"Pairs: {pairs['read']:,} read, {pairs['kept']:,} kept, {pairs['train']:,} for training"])
    print_lines(
        f"Letters of the {side}: {' '.join(signs)}" for side, signs in summary.get("letters", {}).items()
    )
    if pairs["dropped"] and dropped.exists():
        print_lines([f"Dropped lines: {dropped}"])
    if (filtered := dropped.with_name(Corpus.FILTERED)).exists():
        print_lines([f"Pairs that look wrong: {filtered}"])
    print_lines([*suggestion(config, summary), *outcome(summary), f"Summary: {config.home / SUMMARY}"])
    check_published(config, summary)


def outcome(summary: Mapping[str, Any]) -> Iterator[str]:
    if "scores" in summary:
        for split, scores in summary["scores"].items():
            yield "{}: BLEU {bleu:.1f}, TER {ter:.1f}, chrF {chrf:.1f}".format(SPLIT_NAMES[split], **scores)
        yield from (
            "  {}: BLEU {bleu:.1f}, chrF {chrf:.1f}".format(name, **scores)
            for name, scores in comparisons(summary)
        )
        yield from filter(None, (pretrained_line(summary), spans_line(summary)))
        yield from (*reader_lines(summary), verdict(summary))
        yield f"Review the test sentences, worst first: {summary['review']}"
    if "lexicon" in summary:
        yield f"Words, negators and letters: {summary['lexicon']}"
    if count := summary.get("memory", {}).get("set_aside"):
        yield f"The glossary set aside {count:,} approved pair(s), whose translation lacks its term."
    if export := summary.get("export"):
        yield (
            f"Pushed: {export['path']}"
            if export["pushed"]
            else f"Not pushed, because {export['reason']}: {export['path']}"
        )
    if summary.get("amendment", {}).get("pushed"):
        yield f"Pushed the served model again, with your changes: {summary['amendment']['path']}"


def check_published(config: Config, summary: Mapping[str, Any]) -> None:
    """Fails if the user gave corrections, terms or the like, and no served model has got them."""
    served = summary.get("amendment", {}).get("served")
    if served and any(getattr(config, key) not in (None, ()) for key in RULINGS):
        raise InputError(
            f"Your changes are kept in {config.home}, but are not published: its model was refused, and "
            f"{served} came from another work directory. Export that one with them, or use --force-push."
        )


def _samples(corpus: Corpus, evaluation: Evaluation) -> Iterator[str]:
    translations = read_lines(evaluation.path / "test.txt")
    yield "Some test sentences:"
    for (source, reference), translation in zip(corpus.pairs("test")[:_SHOWN], translations, strict=False):
        yield f"  source       {source}\n  translation  {translation}\n  reference    {reference}\n"
