"""Pick the sentences of standard input whose translation would teach a model most.

Prints them best first. The input is plain text in the source language: sentences or paragraphs.
"""

from argparse import ArgumentParser, Namespace
from itertools import chain, islice
from pathlib import Path

from pipelines.commands.common import Directory, add_encoding, input_lines, positive, print_lines
from pipelines.store.layout import format_of
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import progress, say, warn
from reorder_tf.runtime.stores.copies import copy_of, fetched
from reorder_tf.selection.pool import Pool
from reorder_tf.selection.ranking import best_first
from reorder_tf.selection.seen_text import SEEN_TEXT, SeenText
from reorder_tf.serving.versions import find_export


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=Directory,
        required=True,
        metavar="DIR",
        help="An export or its base path, or a work directory, which also knows its dev and test sentences.",
    )
    parser.add_argument(
        "--count", type=positive, default=100, metavar="N", help="How many sentences (default: 100)."
    )
    add_encoding(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    seen = _of_run(given.model) if format_of(given.model) else _of_export(given.model)
    pool = Pool(input_lines(given.encoding), seen)
    most = min(given.count, len(pool.sentences))
    chosen = list(progress(islice(best_first(pool), most), "Choosing", "sentences", most))
    print_lines(chosen)
    total = len(pool.sentences) + pool.left_out.total()
    report = f"Chose {len(chosen):,} of {total:,} sentences."
    reasons = [f"{count:,} {reason}" for reason, count in pool.left_out.most_common()]
    if len(chosen) < given.count and (alike := len(pool.sentences) - len(chosen)):
        reasons.append(f"{alike:,} much like a chosen one")
    say(f"{report} Left out: {', '.join(reasons)}." if reasons else report)
    if pool.seems_foreign:
        warn("The model knows few of these words. Is the text in the language that it translates from?")


def _of_export(model: Path) -> SeenText:
    export = copy_of(find_export(model))
    if not fetched(export / SEEN_TEXT).exists():
        raise InputError(
            f"{export} does not say which words it has seen: an earlier release made it, or `export_model`. "
            "Give its work directory as --model, or renew it with `reorder-tf export WORKDIR`, "
            "which trains nothing."
        )
    return SeenText.load(export)


def _of_run(workdir: Path) -> SeenText:
    from pipelines.store.approved import Approved
    from pipelines.store.finished_run import FinishedRun

    corpus, corrections = FinishedRun(workdir).corpus, Approved.stored(workdir).corrections
    return corpus.seen(chain(corpus.remembered(), corpus.pairs("dev"), corpus.pairs("test"), *corrections))
