"""Learns all of a codec from aligned pairs."""

from collections.abc import Iterable, Sequence
from itertools import product

from reorder_tf.data.negation import WordPair
from reorder_tf.data.records import TrainingPair, features_of
from reorder_tf.text.codec import Codec, has_mixed_case
from reorder_tf.text.inflection import Inflections, learn_inflections
from reorder_tf.text.known_words import KnownWords
from reorder_tf.text.piece_table import learn_piece_table
from reorder_tf.text.rules import TextRules, bare


def learn_codec(
    rules: tuple[TextRules, TextRules],
    pairs: Sequence[TrainingPair],
    known: KnownWords,
    size: int,
    more_targets: Sequence[Sequence[str]] = (),
    entries: Sequence[WordPair] = (),
) -> Codec:
    """A dictionary's `entries` add their letters and their links."""
    sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
    # Once each, or a word of many senses would seem frequent, and show as a piece.
    headwords = dict.fromkeys(_running(source for source, _ in entries))
    senses = dict.fromkeys(_running(target for _, target in entries))
    codec = Codec.train(
        rules, _running([*sources, headwords]), _running([*targets, *more_targets, senses]), size
    )
    codec.marks_capitals, codec.known = has_mixed_case(sources), known
    codec.table = learn_piece_table(
        [features_of(pair, codec) for pair in (*pairs, *map(_linked, entries))],
        codec.source_subwords,
        codec.target_subwords,
    )
    codec.inflections = inflections_of(pairs, codec)
    return codec


def inflections_of(pairs: Sequence[TrainingPair], codec: Codec) -> Inflections:
    return learn_inflections(
        (codec.source.normalize(pair.source[i]), bare(pair.target[j]).lower())
        for pair in pairs
        for i, j in pair.links
    )


def _linked(entry: WordPair) -> TrainingPair:
    source, target = entry
    return TrainingPair(0, source, target, list(product(range(len(source)), range(len(target)))), ())


def _running(sentences: Iterable[Iterable[str]]) -> list[str]:
    return [word for words in sentences for word in words]
