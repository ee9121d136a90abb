"""Train, apply and score a BTG preorderer on tokenised text."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from pipelines.artifacts import Ordering
from pipelines.commands.common import Directory, Input, add_encoding, input_lines, positive, print_lines
from pipelines.commands.reorder import add_linked_text, written
from pipelines.store.layout import SUMMARY
from pipelines.store.workdir import finished
from reorder_tf.align.links import read_linked
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.settings import PreorderMethod, PreorderSettings
from reorder_tf.text.rules import split_on_spaces


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    def action(name: str, main: object) -> ArgumentParser:
        added = actions.add_parser(name, help=main.__doc__, description=main.__doc__)
        added.set_defaults(main=main)
        return added

    defaults = PreorderSettings()
    training = action("train", train)
    add_linked_text(training)
    training.add_argument(
        "--model", type=Path, required=True, metavar="DIR", help="Where the new model goes."
    )
    training.add_argument(
        "--treebank", type=Input, metavar="FILE", help="A CoNLL-U file, to train a tagger on."
    )
    training.add_argument(
        "--classes", type=Input, metavar="FILE", help="Word classes from mkcls, in place of induced ones."
    )
    training.add_argument(
        "--method",
        choices=get_args(PreorderMethod),
        default=defaults.method,
        help="Our features and learner (the default), or Nakagawa's.",
    )
    training.add_argument(
        "--passes", type=positive, default=defaults.passes, metavar="N", help="Default: %(default)s."
    )
    training.add_argument(
        "--sample",
        type=positive,
        default=defaults.sample,
        metavar="N",
        help="The most sentences to learn from (default: %(default)s).",
    )

    applying = action("apply", apply)
    applying.add_argument(
        "--model",
        type=Directory,
        required=True,
        metavar="DIR",
        help="A trained preorderer, or a run's work directory.",
    )
    applying.add_argument(
        "--output",
        choices=("text", "order", "tree"),
        default="text",
        help="The words (the default), their indices, or [straight] and <inverted> brackets.",
    )
    applying.add_argument(
        "--search",
        choices=("chart", "beam"),
        default="chart",
        help="Exact (the default), or Nakagawa's top-down beam.",
    )
    add_encoding(applying)

    scoring = action("score", score)
    scoring.add_argument(
        "--links", type=Input, required=True, metavar="FILE", help="The links to score against."
    )
    add_encoding(scoring)
    scoring.add_argument(
        "orders", type=Input, metavar="ORDERS", help="Orders, as --output order prints them."
    )


def train(given: Namespace) -> None:
    """Learn a preorderer from sentences and their links."""
    from reorder_tf.preorder import read_treebank, train_preorderer
    from reorder_tf.preorder.classes import read_classes
    from reorder_tf.preorder.preorderer import FILE_NAME

    if given.model.is_file() or (given.model / FILE_NAME).exists():
        raise InputError(f"{given.model} is a file or already holds a model. Name a new directory.")
    rows = list(read_linked(given.source, given.links, given.encoding))
    total = len(rows)
    sample = spread_sample(rows, total, given.sample)
    if not any(links for _, links in sample):
        raise InputError(f"There is nothing to learn from: {given.links} is empty or holds no links.")
    train_preorderer(
        *zip(*sample, strict=True),
        passes=given.passes,
        method=given.method,
        classes=read_classes(given.classes, given.encoding) if given.classes else None,
        treebank=read_treebank(given.treebank) if given.treebank else (),
    ).save(given.model)
    say(f"Learnt from {len(sample):,} of {total:,} sentences, and saved in {given.model}")


def apply(given: Namespace) -> None:
    """Reorder the sentences on standard input."""
    from reorder_tf.preorder import Preorderer

    is_workdir = fetched(given.model / SUMMARY).exists()
    model = Preorderer.load(
        finished(given.model, "preorder", Ordering)[0].path if is_workdir else fetched(given.model)
    )

    def lines() -> Iterator[str]:
        for words in map(split_on_spaces, input_lines(given.encoding)):
            yield (
                model.bracket(words, given.search)
                if given.output == "tree"
                else written(words, model.order(words, given.search), given.output)
            )

    print_lines(lines(), at_once=True)


def score(given: Namespace) -> None:
    """Print Kendall's tau and the fuzzy reordering score of orders against links."""
    from reorder_tf.preorder.orders import parse_order, score_orders

    linked = enumerate(read_linked(given.orders, given.links, given.encoding), 1)
    rows = [
        (parse_order(fields, f"{given.orders}, line {number}"), links) for number, (fields, links) in linked
    ]
    scores = score_orders([order for order, _ in rows], [links for _, links in rows])
    print_lines([f"tau {scores.tau:.4f}", f"fuzzy {scores.fuzzy:.4f}"])
