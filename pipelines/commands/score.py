"""Score translations with sacreBLEU.

With two or more files, each later one is tested against the first by paired bootstrap.
"""

import json
from argparse import ArgumentParser, Namespace

from pipelines.commands.common import Input, add_encoding, print_lines
from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines, zip_lines
from reorder_tf.text.languages import AUTO


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--reference", type=Input, required=True, metavar="FILE", help="The references, one a line."
    )
    parser.add_argument(
        "--tokenize",
        default=AUTO,
        metavar="NAME",
        help="sacreBLEU's tokeniser; none for tokenised text. By default it suits the references' script.",
    )
    parser.add_argument("--json", action="store_true", help="Print an object for each file.")
    add_encoding(parser)
    parser.add_argument("hypotheses", type=Input, nargs="+", metavar="HYPOTHESES")
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    from reorder_tf.evaluation.scores import METRICS, p_values, score

    rows = list(
        zip_lines(
            *((path, read_lines(path, given.encoding)) for path in (given.reference, *given.hypotheses))
        )
    )
    if not rows:
        raise InputError(f"{given.reference} is empty.")
    references, *systems = zip(*rows, strict=True)
    tests = [None, *(p_values(systems, references, given.tokenize) if len(systems) > 1 else ())]
    for path, system, test in zip(given.hypotheses, systems, tests, strict=True):
        scores = score(system, references, given.tokenize)
        figures = (
            f"{label} {scores[name]:.2f}" + (f" (p = {test[name]:.3f})" if test else "")
            for name, label in METRICS.items()
        )
        print_lines(
            [
                json.dumps({"file": str(path), **scores, "p": test})
                if given.json
                else f"{path}: {'  '.join(figures)}"
            ]
        )
    if not given.json:
        print_lines(f"{label} signature: {scores['signatures'][name]}" for name, label in METRICS.items())
