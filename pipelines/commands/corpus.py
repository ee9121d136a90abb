"""Print a corpus's clean pairs as TSV. Dropped lines are listed on stderr."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Container, Iterable, Iterator

from pipelines.commands.common import print_lines
from pipelines.commands.setting_flags import CORPUS_KEYS, SPLIT_KEYS, add_config_flags, config_of
from pipelines.config.data import Data
from pipelines.corpus.files import name_of, read_pairs
from pipelines.corpus.filtering import find_wrong, headings, left_out
from pipelines.corpus.given_text import Raw
from reorder_tf.data.cleaning import clean_pair, suspicions
from reorder_tf.errors import InputError
from reorder_tf.formats.field.labels import prominence
from reorder_tf.formats.pairs import Pair
from reorder_tf.lexicon.variants import find_variants
from reorder_tf.runtime.progress import progress, say, warn
from reorder_tf.runtime.sampling import batched
from reorder_tf.text.rule_table import splitter_for
from reorder_tf.text.rules import Splitter, joined

_PART = 5000


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser, (*CORPUS_KEYS, *SPLIT_KEYS))
    parser.add_argument(
        "--filter", action="store_true", help="Also leave out the pairs that look wrong, as `run` does."
    )
    parser.add_argument(
        "--spelling",
        action="store_true",
        help="Instead of the pairs, list the words that seem to be spelt in two ways.",
    )
    parser.set_defaults(main=main)


def main(given: Namespace) -> None:
    config = config_of(given)
    data, wrong = config.data, set[int]()
    source, target = (splitter_for(language, data.pretokenized) for language in data.languages)
    splitters = source, target
    pairs: Iterable[Pair] = read_pairs(data, data.languages)
    if given.filter and config.filter:
        pairs = list(pairs)
        wrong = _announced_wrong(data, pairs, splitters)
    if given.spelling:
        right = (pair for number, pair in enumerate(pairs) if number not in wrong)
        _print_variants(data, [pair[1:3] for pair in right if not clean_pair(*pair[1:3], splitters).problem])
    else:
        for warning in suspicions(_printed_parts(data, pairs, splitters, wrong), data.languages):
            warn(warning)


def _print_variants(data: Data, pairs: list[tuple[str, str]]) -> None:
    if not pairs:
        raise _none_is_fit(data)
    variants = find_variants(pairs, data.languages, data.pretokenized)
    # The more widely written language comes last: its look-alikes are mostly forms of one word.
    variants.sort(key=lambda found: (prominence(data.languages[found.side]), found.side))
    names = data.languages[0] or "source", data.languages[1] or "target"
    print_lines(["language\tword\tcount\tvariant\tcount\tletters\ttranslations"])
    print_lines(
        f"{names[found.side]}\t{found.word}\t{found.counts[0]}\t{found.variant}\t{found.counts[1]}\t"
        f"{' ~ '.join(found.letters)}\t{', '.join(found.translations)}"
        for found in variants
    )
    say(f"{len(variants):,} word(s) may be other spellings, the likeliest first. Nothing was changed.")


def _none_is_fit(data: Data) -> InputError:
    return InputError(f"No pair in {name_of(data)} is fit to train on.")


def _announced_wrong(data: Data, pairs: list[Pair], splitters: tuple[Splitter, Splitter]) -> set[int]:
    fit = (
        (number, Raw(0, line, source, target))
        for number, (line, source, target, _) in enumerate(pairs)
        if not clean_pair(source, target, splitters).problem
    )
    if wrong := list(find_wrong(data, fit)):
        say("\n".join([*headings(data, wrong), left_out(Counter(pair.reason for pair in wrong))]))
    return {pair.number for pair in wrong}


def _printed_parts(
    data: Data, given: Iterable[Pair], splitters: tuple[Splitter, Splitter], wrong: Container[int]
) -> Iterator[list[Pair]]:
    read = kept = 0
    for part in batched(progress(given, "Cleaning", "pairs"), _PART):
        lines = []
        for number, pair in enumerate(part, read):
            cleaned = clean_pair(pair.source, pair.target, splitters)
            if cleaned.problem:
                say(f"Dropped line {pair.line}: {cleaned.problem}")
            elif number not in wrong:
                lines.append("\t".join(joined(words).replace("\t", " ") for words in cleaned[:2]))
        print_lines(lines)
        read, kept = read + len(part), kept + len(lines)
        yield part
    if not kept:
        raise _none_is_fit(data)
    say(f"{read:,} pairs read, {kept:,} kept, {read - kept:,} dropped")
