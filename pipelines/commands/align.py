"""Link the words of a parallel text. Prints one line of source-target links, from 0, for each pair."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import get_args

from pipelines.commands.common import Input, add_encoding, print_lines
from reorder_tf.align.aligner import MAX_WORDS, align
from reorder_tf.align.links import LinkFile, error_rate, format_links, parse_links
from reorder_tf.align.symmetrize import GROW_DIAG_FINAL_AND, SYMMETRIZATIONS
from reorder_tf.errors import InputError
from reorder_tf.formats.lines import read_lines, zip_lines
from reorder_tf.pretrained.encoder import find_encoder
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.settings import AlignMethod, AlignSettings
from reorder_tf.text.languages import language_of_file
from reorder_tf.text.rule_table import splitter_for


def add_arguments(parser: ArgumentParser) -> None:
    for side in ("source", "target"):
        parser.add_argument(
            f"--{side}", type=Input, required=True, metavar="FILE", help=f"The {side} sentences, one a line."
        )
        parser.add_argument(
            f"--{side}-lang",
            metavar="CODE",
            help="Split raw text as `tokenize --lang` does (default: the file name's ending).",
        )
    parser.add_argument("--pretokenized", action="store_true", help="A word is what stands between spaces.")
    parser.add_argument(
        "--method",
        choices=get_args(AlignMethod),
        default=AlignSettings().method,
        help="Default: %(default)s.",
    )
    parser.add_argument(
        "--symmetrize", choices=SYMMETRIZATIONS, default=GROW_DIAG_FINAL_AND, help="Default: %(default)s."
    )
    parser.add_argument(
        "--encoder",
        metavar="NAME",
        help="A pretrained encoder for better links: labse, minilm, a name on the Hugging Face Hub, or a "
        "folder. It is downloaded once.",
    )
    parser.add_argument(
        "--gold",
        type=Input,
        metavar="FILE",
        help="Links for the first pairs (sure i-j, possible i?j); the error rate goes to stderr.",
    )
    add_encoding(parser)
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    paths = given.source, given.target
    rows = list(zip_lines(*((path, read_lines(path, given.encoding)) for path in paths)))
    if not rows:
        raise InputError(f"The corpus is empty: there are no lines in {given.source} and {given.target}.")
    sources, targets = (
        list(map(splitter_for(language or language_of_file(path), given.pretokenized).words, lines))
        for path, language, lines in zip(
            paths, (given.source_lang, given.target_lang), zip(*rows, strict=True), strict=True
        )
    )
    lengths = [(len(source), len(target)) for source, target in zip(sources, targets, strict=True)]
    gold = _read_gold(LinkFile(given.gold), lengths) if given.gold else []
    if long := [number for number, pair in enumerate(lengths, 1) if max(pair) > MAX_WORDS]:
        warn(
            f"{len(long):,} pair(s) have over {MAX_WORDS} words and get no links; "
            f"the first is on line {long[0]:,}."
        )
    similarities = None if given.encoder is None else _similarities(given.encoder, sources, targets)
    links = align(
        sources, targets, method=given.method, symmetrize=given.symmetrize, similarities=similarities
    )
    print_lines(map(format_links, links))
    if gold:
        rate = error_rate(links[: len(gold)], *zip(*gold, strict=True))
        helped = ", with the pretrained encoder" if similarities else ""
        say(f"Alignment error rate on {len(gold):,} pairs{helped}: {rate:.1%}")


def _similarities(encoder: str, sources: list[list[str]], targets: list[list[str]]) -> Callable | None:
    origin = find_encoder(encoder)
    start_tensorflow()
    from reorder_tf.graph.encoder.corpus import similarities_by, survey

    use, problem = survey(origin, list(zip(sources, targets, strict=True)))
    if problem:
        warn(f"{problem} The links are the aligner's alone.")
    return None if problem else similarities_by(use)


def _read_gold(file: LinkFile, lengths: list[tuple[int, int]]) -> list[tuple]:
    lines = list(file)
    if any(line.strip() for line in lines[len(lengths) :]):
        raise InputError(
            f"{file.where(len(lengths) + 1)}: more lines of links than the text's {len(lengths):,} pairs."
        )
    return [
        parse_links(line, file.where(number), *pair)
        for number, (line, pair) in enumerate(zip(lines, lengths, strict=False), 1)
    ]
