"""Learns a tokenizer from aligned pairs: its subwords, and the translations of each source piece."""

from collections.abc import Iterable, Sequence
from itertools import product

from reorder_tf.data.records import TrainingPair, features_of
from reorder_tf.lexicon.word_table import WordPair
from reorder_tf.text.codec import Codec, has_mixed_case
from reorder_tf.text.inflection import Inflections
from reorder_tf.text.known_words import KnownWords
from reorder_tf.text.piece_table import learn_piece_table
from reorder_tf.text.rules import TextRules


def learn_codec(
    rules: tuple[TextRules, TextRules],
    pairs: Sequence[TrainingPair],
    known: KnownWords,
    size: int,
    more_targets: Sequence[Sequence[str]] = (),
    entries: Sequence[WordPair] = (),
) -> Codec:
    """`more_targets` are monolingual sentences. A dictionary's `entries` add their letters and links."""
    sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
    # Once each, or a word of many senses would seem frequent, and show as a piece.
    headwords = dict.fromkeys(_running(source for source, _ in entries))
    senses = dict.fromkeys(_running(target for _, target in entries))
    codec = Codec.train(
        rules, _running([*sources, headwords]), _running([*targets, *more_targets, senses]), size
    )
    codec.marks_capitals, codec.known = has_mixed_case(sources), known
    codec.inflections = Inflections()  # So its network takes hints. A run puts the lexicon's here.
    codec.table = learn_piece_table(
        [features_of(pair, codec) for pair in (*pairs, *map(_linked, entries))],
        codec.source_subwords,
        codec.target_subwords,
    )
    return codec


def _linked(entry: WordPair) -> TrainingPair:
    source, target = entry
    return TrainingPair(0, source, target, list(product(range(len(source)), range(len(target)))), ())


def _running(sentences: Iterable[Iterable[str]]) -> list[str]:
    return [word for words in sentences for word in words]
