"""Print a corpus's clean pairs as TSV. Dropped lines are listed on stderr."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import islice

from pipelines.commands.common import CORPUS_KEYS, SPLIT_KEYS, add_config_flags, config_of, print_lines
from pipelines.config.data import Data
from pipelines.corpus.files import name_of, read_pairs
from reorder_tf.data.cleaning import clean_pair
from reorder_tf.data.suspicions import suspicions
from reorder_tf.errors import InputError
from reorder_tf.formats.pairs import Pair
from reorder_tf.runtime.progress import progress, say, warn
from reorder_tf.text.rule_table import splitter_for
from reorder_tf.text.rules import joined

_PART = 5000


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser, (*CORPUS_KEYS, *SPLIT_KEYS))
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    data = config_of(given).data
    for warning in suspicions(_printed_parts(data), data.languages):
        warn(warning)


def _printed_parts(data: Data) -> Iterator[list[Pair]]:
    source, target = (splitter_for(language, data.pretokenized) for language in data.languages)
    pairs = iter(progress(read_pairs(data, data.languages), "Cleaning", "pairs"))
    read = kept = 0
    while part := list(islice(pairs, _PART)):
        lines = []
        for pair in part:
            cleaned = clean_pair(pair.source, pair.target, (source, target))
            if cleaned.problem:
                say(f"Dropped line {pair.line}: {cleaned.problem}")
            else:
                lines.append("\t".join(joined(words).replace("\t", " ") for words in cleaned[:2]))
        print_lines(lines)
        read, kept = read + len(part), kept + len(lines)
        yield part
    if not kept:
        raise InputError(f"No pair in {name_of(data)} is fit to train on.")
    say(f"{read:,} pairs read, {kept:,} kept, {read - kept:,} dropped")
