"""Finds what a translation leaves out of its source, and what it adds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.data.minimal_pairs import negated
from reorder_tf.data.records import TrainingPair
from reorder_tf.graph.adequacy.prediction import WordPredictor
from reorder_tf.graph.adequacy.regression import Lists, associated
from reorder_tf.graph.ops import casing, flat
from reorder_tf.graph.ops.text import matches, rewrite
from reorder_tf.graph.source.reading import Layout, Words
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.word_table import WordPair
from reorder_tf.text.codec import Codec
from reorder_tf.text.rules import BINDER, Splitter, any_of
from reorder_tf.text.subwords import PAD

# Doubts are in log odds, and over 0 they speak against a translation. All these were chosen on dev text.
LIKELY_MISSING, LIKELY_ADDED, GRAVE = 1.8, 2.5, 5.0
_OMISSION_COST, _ADDITION_COST = 1.2, 0.7  # In log probability, for each unit of doubt.
# A negator that the other side lacks has this many times a word's doubt, after a margin is added to that.
_NEGATION_STAKES, _NEGATION_MARGIN, _IMPLICIT_MARGIN = 3.0, 2.0, 1.0
_DOUBLE_NEGATION = 3.0
# A pretrained translator knows many wordings that the corpus lacks, so a word's doubt counts for less.
_PRETRAINED_DOUBT = 0.3
_EXCUSED = "\u2060"  # Marks a piece, and so its word, as one that needs no ground in the source.
_LETTERED = r".*\pL.*"
_MOST_WORK = 1_500_000  # Source words times target words, summed over the pairs that are learnt from.
_FORCED = 6  # Pieces for one label. A second search must write one of them.
_SHORTEST_FORCED = 2  # In bytes. A single letter would be written for any reason.


class Source(NamedTuple):
    """What translations are checked against."""

    text: tf.Tensor  # [sentences] normalised tokens, between spaces
    negators: tf.Tensor  # [sentences] how many
    implicit: tf.Tensor  # [sentences] how many implicit negators
    splits: tf.Tensor  # [sentences + 1] where each sentence's words begin
    labels: tf.Tensor  # [words, views] of those that the network must translate by itself
    is_lettered: tf.Tensor  # [words]
    excuses: tf.Tensor  # [words + 1] whatever is written from here is no addition


class Findings(NamedTuple):
    """Each has a row for each translation."""

    cost: tf.Tensor  # In log probability.
    missing: tf.Tensor  # The doubt that it says its most doubted source word.
    missing_word: tf.Tensor  # That word's number.
    added: tf.Tensor  # The doubt that the source says the translation's most doubted word.
    added_word: tf.Tensor  # That word.
    loses_negation: tf.Tensor
    has_forced_negation: tf.Tensor  # It keeps a negation that the network's favourite loses.
    forced: tf.Tensor  # [.., 6] pieces that might say a word that is likely missing, or PAD

    @classmethod
    def none(cls, rows: tf.Tensor) -> "Findings":
        zeros, words = tf.zeros([rows]), tf.zeros([rows], tf.int32)
        no, forced = tf.zeros([rows], tf.bool), tf.fill([rows, _FORCED], PAD)
        return cls(zeros, zeros, words, zeros, tf.fill([rows], ""), no, no, forced)


class _Side(NamedTuple):
    """The words of one side of all translations, and what should say them."""

    labels: tf.Tensor  # [words, views]
    is_lettered: tf.Tensor  # [words]
    owner: tf.Tensor  # [words] each translation has at least one
    other_text: tf.Tensor  # [translations]
    other_is_negated: tf.Tensor  # [translations]
    other_implies_more: tf.Tensor  # [translations] it has more implicit negators than this side
    doubt_if_answered: tf.Tensor  # [translations] of a negator, where the other side has one too


class _Doubts(NamedTuple):
    total: tf.Tensor  # [translations] over all words
    most: tf.Tensor  # [translations] of the most doubted word
    place: tf.Tensor  # [translations] that word's
    label: tf.Tensor  # [translations] that word's
    of_negator: tf.Tensor  # [translations] of the most doubted negator


class AdequacyCheck(tf.Module):
    """Learns from `pairs`, and keeps nothing that only one of them holds."""

    def __init__(self, codec: Codec, pairs: Sequence[WordPair], lexicon: Lexicon) -> None:
        super().__init__()
        subwords = codec.target_subwords
        self._surfaces = [" "] * subwords.reserved + subwords.surfaces[subwords.reserved :]
        self._ends_in_letter = np.array([surface[-1].isalpha() for surface in self._surfaces])
        self._letters, self._has_concord = codec.target.rules.letters, lexicon.has_concord
        self._weight = _PRETRAINED_DOUBT if codec.translator else 1.0
        pairs = _pairs_to_learn(pairs, lexicon)
        sources = [" ".join(codec.source.normalized(_plain(source, codec.source))) for source, _ in pairs]
        targets = [_plain(target, codec.target) for _, target in pairs]
        texts = tf.constant(sources), casing.lower(self._spaced(tf.constant(list(map("".join, targets)))))
        self._of_source = WordPredictor(*texts, lexicon.negators[0])
        self._of_target = WordPredictor(*texts[::-1], lexicon.negators[1])
        self._forced = tf.constant(_forced_pieces(self._of_source, targets, codec))

    def negates(self, words: Words) -> tf.Tensor:
        """[words], even for one that training never showed, unless it has a capital like a name."""
        count = tf.size(words.bare)
        is_negator, _ = self._of_source.negating(words.normalized, tf.range(count), count)
        return is_negator & ~words.is_span & matches(words.bare, r"\P{Lu}*")

    def read(self, layout: Layout, is_copied: tf.Tensor, is_hinted: tf.Tensor) -> Source:
        """`is_copied` and `is_hinted` are [words]. No such word is looked for in the translation."""
        tokens = tf.where(layout.words.is_span, "", layout.words.normalized)
        sentences = layout.sentence_of_word, tf.size(layout.row)
        is_negator, is_implicit = self._of_source.negating(tokens, *sentences)
        labels = self._of_source.labels(tokens, is_negator)
        is_learnt = (labels[:, 0] > 0) | is_negator
        return Source(
            flat.join(tokens, *sentences, " "),
            flat.count(is_negator, *sentences),
            flat.count(is_implicit, *sentences),
            layout.word_splits,
            tf.where((is_copied | is_hinted)[:, None], 0, labels),
            matches(tokens, _LETTERED),
            tf.pad(is_hinted | ~(is_learnt | is_copied), [[0, 1]]),
        )

    def __call__(self, source: Source, sentence: tf.Tensor, pieces: tf.Tensor, word: tf.Tensor) -> Findings:
        """Each translation has its `sentence`, its `pieces` [.., time], and the `word` that each is from."""
        excused = tf.gather(source.excuses, word) & tf.gather(self._ends_in_letter, pieces)
        surfaces = tf.gather(self._surfaces, pieces) + tf.where(excused, _EXCUSED, "")
        marked = self._spaced(tf.strings.reduce_join(surfaces, 1))
        texts = casing.lower(tf.strings.regex_replace(marked, _EXCUSED, ""))
        written, (tokens, holder, _) = flat.split(marked, " ").parts, flat.split(texts, " ")
        negating = self._of_target.negating(tokens, holder, tf.size(texts))
        negators, implicit = (flat.count(flags, holder, tf.size(texts)) for flags in negating)
        source_text, source_negators, source_implicit = (tf.gather(part, sentence) for part in source[:3])

        labels = self._of_target.labels(tokens, negating[0])
        labels = tf.where(matches(written, f".*{_EXCUSED}.*")[:, None], 0, labels)
        is_doubled = (negators + implicit > source_negators + source_implicit) & (not self._has_concord)
        doubled = tf.where(is_doubled, _DOUBLE_NEGATION, 0.0)
        against = source_text, source_negators > 0, source_implicit > implicit, doubled
        added = _doubts(
            self._of_target, _Side(labels, matches(tokens, _LETTERED), holder, *against), self._weight
        )

        words, owner = flat.ranges(*(tf.gather(source.splits, sentence + edge) for edge in (0, 1)))
        labels, is_lettered = (tf.gather(part, words) for part in (source.labels, source.is_lettered))
        against = texts, negators > 0, implicit > source_implicit, tf.zeros_like(doubled)
        missing = _doubts(
            self._of_source, _Side(labels, is_lettered, owner, *against), self._weight, LIKELY_MISSING + 0.1
        )
        forced = tf.gather(self._forced, missing.label)
        untried = tf.reduce_all(forced[..., None] != pieces[:, None], 2)
        return Findings(
            _OMISSION_COST * missing.total + _ADDITION_COST * added.total,
            missing.most,
            tf.gather(words, missing.place),
            added.most,
            tf.gather(written, added.place),
            missing.of_negator > LIKELY_MISSING,
            tf.zeros_like(sentence, tf.bool),
            tf.where(untried & (missing.most > LIKELY_MISSING)[:, None], forced, PAD),
        )

    def _spaced(self, targets: tf.Tensor) -> tf.Tensor:
        """With one space between any two words or signs."""
        sign = "[^\\pL\\pM\\p{Cf}" + any_of(f"' {BINDER}{self._letters}").removeprefix("[")
        return rewrite(targets, (("’", "'"), (sign, r" \0 "), (f"[ {BINDER}]+", " "), ("^ | $", "")))


def _doubts(predictor: WordPredictor, side: _Side, weight: float, least_if_lost: float = 0.0) -> _Doubts:
    """A word that negates is judged by that alone, and any negator on the other side answers it.

    One that nothing answers is reported with at least `least_if_lost`, even if the corpus often drops it.
    The doubts of all other words are multiplied by `weight`.
    """
    labels, owner, count = side.labels, side.owner, tf.size(side.other_text)
    of_views, negates = predictor.doubts(labels, owner, side.other_text), labels[:, -1] > 0
    view = tf.where(negates, labels.shape[1] - 1, tf.argmax(of_views[:, :-1], 1, tf.int32))
    doubts, label = (tf.gather(part, view, batch_dims=1) for part in (of_views, labels))
    of_texts = side.other_is_negated, side.other_implies_more, side.doubt_if_answered
    is_answered, is_implied, if_answered = (tf.gather(part, owner) for part in of_texts)
    if_lost = _NEGATION_STAKES * (doubts + tf.where(is_implied, _IMPLICIT_MARGIN, _NEGATION_MARGIN))
    doubts = tf.nn.relu(tf.where(negates, tf.where(is_answered, if_answered, if_lost), weight * doubts))
    least = tf.where(negates & ~is_answered & ~is_implied, least_if_lost, 0.0)
    named = tf.where(side.is_lettered, tf.maximum(doubts, least), 0.0)
    most = tf.math.unsorted_segment_max(named, owner, count)
    places = tf.where(named == tf.gather(most, owner), tf.range(tf.size(owner)), tf.size(owner))
    place = tf.math.unsorted_segment_min(places, owner, count)
    of_negator = tf.math.unsorted_segment_max(tf.where(negates, named, 0.0), owner, count)
    total = tf.math.unsorted_segment_sum(doubts, owner, count)
    return _Doubts(total, most, place, tf.gather(label, place), of_negator)


def _pairs_to_learn(pairs: Sequence[WordPair], lexicon: Lexicon) -> list[WordPair]:
    """Each pair once, or a word of one pair would seem common. Every other pair is negated, if it can be.

    The longest pairs are left out if there are too many: they cost most, and tell least about single words.
    """
    distinct = list(dict.fromkeys((tuple(source), tuple(target)) for source, target in pairs))
    costs = np.array([len(source) * len(target) for source, target in distinct])
    order = np.argsort(costs, kind="stable")
    kept: list[WordPair] = [distinct[at] for at in np.sort(order[np.cumsum(costs[order]) <= _MOST_WORK])]
    for number in range(1, len(kept), 2):
        if opposite := negated(TrainingPair(number, *kept[number], (), ()), lexicon):
            kept[number] = opposite.source, opposite.target
    return kept


def _plain(words: Sequence[str], splitter: Splitter) -> list[str]:
    """A space stands for each word that is copied."""
    return [" " if splitter.is_copied(word) else word for word in words]


def _forced_pieces(predictor: WordPredictor, targets: Sequence[Sequence[str]], codec: Codec) -> np.ndarray:
    """[source labels, _FORCED]: the target pieces that best show each label, filled up with PAD."""
    subwords, labelled = codec.target_subwords, predictor.labelled
    fits = [text.strip().isalpha() and len(text.encode()) >= _SHORTEST_FORCED for text in subwords.surfaces]
    opens_word = np.array([text.startswith(codec.target.rules.space) for text in subwords.surfaces])
    pieces = [
        [piece for word in words for piece in subwords.encode(word) if fits[piece]] for words in targets
    ]
    owners = np.repeat(np.arange(len(pieces)), list(map(len, pieces)))
    features = Lists.of(owners, np.array([piece for row in pieces for piece in row], int), len(pieces))
    chosen = associated(labelled, features, np.minimum(np.diff(labelled.splits) ** 0.5, _FORCED))
    # Only a negation's piece may be an ending. Any other would be glued to whatever word is at hand.
    kept = opens_word[chosen.values] | (chosen.owners == predictor.negation)
    forced = np.full((len(labelled.splits) - 1, _FORCED), PAD, np.int32)
    places = np.arange(len(chosen.values)) - chosen.splits[chosen.owners]
    forced[chosen.owners, places] = np.where(kept, chosen.values, PAD)
    return forced
