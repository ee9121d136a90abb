"""What a translation leaves out of its source, and what it adds, by a lexicon in each direction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.data.negation import WordPair
from reorder_tf.graph.adequacy.learning import CUES, learn_check, spaced
from reorder_tf.graph.adequacy.lexicon import Lexicon
from reorder_tf.graph.ops import casing, flat
from reorder_tf.graph.ops.text import matches
from reorder_tf.graph.source.reading import Layout, Words
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import PAD

# Doubts are in log odds, and over 0 they speak against a translation. All these were chosen on dev text.
LIKELY_MISSING, LIKELY_ADDED, GRAVE = 1.8, 2.5, 5.0
_OMISSION_COST, _ADDITION_COST = 1.2, 0.7  # In log probability, for each unit of doubt.
_NEGATION_MARGIN, _NEGATION_STAKES = 2.0, 3.0
_DOUBLE_NEGATION = 3.0
_EXCUSED = "\u2060"  # Marks a piece, and so its word, as one that needs no ground in the source.
_LETTERED = r".*\pL.*"


class Source(NamedTuple):
    """What translations are checked against."""

    text: tf.Tensor  # [sentences] normalised tokens, between spaces
    negators: tf.Tensor  # [sentences] how many
    splits: tf.Tensor  # [sentences + 1] where each sentence's words begin
    labels: tf.Tensor  # [words, views] of those that the network must translate by itself
    is_lettered: tf.Tensor  # [words]
    excuses: tf.Tensor  # [words + 1] whatever is written from here is no addition


class Findings(NamedTuple):
    """Each has a row for each translation."""

    cost: tf.Tensor  # In log probability.
    missing: tf.Tensor  # The doubt that it says its most doubted source word.
    missing_word: tf.Tensor  # That word's number.
    added: tf.Tensor  # The doubt that the source says its own most doubted word.
    added_word: tf.Tensor  # That word.
    cues: tf.Tensor  # [.., CUES] pieces that might say a word that is likely missing, or PAD

    @classmethod
    def none(cls, rows: tf.Tensor) -> "Findings":
        zeros, words = tf.zeros([rows]), tf.zeros([rows], tf.int32)
        return cls(zeros, zeros, words, zeros, tf.fill([rows], ""), tf.fill([rows, CUES], PAD))


class _Side(NamedTuple):
    """The words of one side of all translations, and what should say them."""

    labels: tf.Tensor  # [words, views]
    is_lettered: tf.Tensor  # [words]
    owner: tf.Tensor  # [words] each translation has at least one
    other_text: tf.Tensor  # [translations]
    other_is_negated: tf.Tensor  # [translations]
    is_doubled: tf.Tensor  # [translations] it has more negators than the other side calls for


class _Doubts(NamedTuple):
    """Each is [translations]. The last three are of the most doubted word."""

    total: tf.Tensor
    most: tf.Tensor
    place: tf.Tensor
    label: tf.Tensor


class AdequacyCheck(tf.Module):
    """Learns from `pairs`, and keeps nothing that only one of them holds."""

    def __init__(self, codec: Codec, pairs: Sequence[WordPair]) -> None:
        super().__init__()
        subwords = codec.target_subwords
        self._surfaces = [" "] * subwords.reserved + subwords.surfaces[subwords.reserved :]
        self._ends_in_letter = np.array([surface[-1].isalpha() for surface in self._surfaces])
        self._of_source, self._of_target, cues, self._has_concord = learn_check(codec, pairs)
        self._cues = tf.constant(cues)

    def negates(self, words: Words) -> tf.Tensor:
        """[words], even for one that training never showed, unless it has a capital like a name."""
        is_plain = ~words.is_span & matches(words.bare, r"\P{Lu}*")
        return is_plain & (self._of_source.labels(words.normalized)[:, -1] > 0)

    def read(self, layout: Layout, is_copied: tf.Tensor, is_hinted: tf.Tensor) -> Source:
        """The last two are [words]. No such word is looked for in the translation."""
        tokens = tf.where(layout.words.is_span, "", layout.words.normalized)
        labels = self._of_source.labels(tokens)
        is_learnt = (labels[:, 0] > 0) | (labels[:, -1] > 0)
        return Source(
            flat.join(tokens, layout.sentence_of_word, tf.size(layout.row), " "),
            flat.count(labels[:, -1] > 0, layout.sentence_of_word, tf.size(layout.row)),
            layout.word_splits,
            tf.where((is_copied | is_hinted)[:, None], 0, labels),
            matches(tokens, _LETTERED),
            tf.pad(is_hinted | ~(is_learnt | is_copied), [[0, 1]]),
        )

    def __call__(self, source: Source, sentence: tf.Tensor, pieces: tf.Tensor, word: tf.Tensor) -> Findings:
        """Each translation has its `sentence`, its `pieces` [.., time], and the `word` that each is from."""
        excused = tf.gather(source.excuses, word) & tf.gather(self._ends_in_letter, pieces)
        surfaces = tf.gather(self._surfaces, pieces) + tf.where(excused, _EXCUSED, "")
        marked = spaced(tf.strings.reduce_join(surfaces, 1))
        texts = casing.lower(tf.strings.regex_replace(marked, _EXCUSED, ""))
        written, (tokens, holder, _) = flat.split(marked, " ").parts, flat.split(texts, " ")
        labels = self._of_target.labels(tokens)
        negators = flat.count(labels[:, -1] > 0, holder, tf.size(texts))
        wanted = tf.gather(source.negators, sentence)
        labels = tf.where(matches(written, f".*{_EXCUSED}.*")[:, None], 0, labels)
        against = tf.gather(source.text, sentence), wanted > 0, (negators > wanted) & (not self._has_concord)
        added = _doubts(self._of_target, _Side(labels, matches(tokens, _LETTERED), holder, *against))

        edges = (tf.gather(source.splits, sentence + edge) for edge in (0, 1))
        words, owner = flat.ranges(*edges)
        labels, is_lettered = (tf.gather(part, words) for part in (source.labels, source.is_lettered))
        against = texts, negators > 0, tf.zeros_like(texts, tf.bool)
        missing = _doubts(self._of_source, _Side(labels, is_lettered, owner, *against))
        cues = tf.gather(self._cues, missing.label)
        untried = tf.reduce_all(cues[..., None] != pieces[:, None], 2)
        return Findings(
            _OMISSION_COST * missing.total + _ADDITION_COST * added.total,
            missing.most,
            tf.gather(words, missing.place),
            added.most,
            tf.gather(written, added.place),
            tf.where(untried & (missing.most > LIKELY_MISSING)[:, None], cues, PAD),
        )


def _doubts(lexicon: Lexicon, side: _Side) -> _Doubts:
    """A word that negates is judged by that alone, and any negation on the other side answers it."""
    labels, owner, count = side.labels, side.owner, tf.size(side.other_text)
    of_views, negates = lexicon.doubts(labels, owner, side.other_text), labels[:, -1] > 0
    view = tf.where(negates, labels.shape[1] - 1, tf.argmax(of_views[:, :-1], 1, tf.int32))
    doubts, label = (tf.gather(part, view, batch_dims=1) for part in (of_views, labels))
    answered = tf.where(tf.gather(side.is_doubled, owner), _DOUBLE_NEGATION, 0.0)
    unanswered = _NEGATION_STAKES * (doubts + _NEGATION_MARGIN)
    lost = tf.where(tf.gather(side.other_is_negated, owner), answered, unanswered)
    doubts = tf.nn.relu(tf.where(negates, lost, doubts))
    named = tf.where(side.is_lettered, doubts, 0.0)
    most = tf.math.unsorted_segment_max(named, owner, count)
    places = tf.where(named == tf.gather(most, owner), tf.range(tf.size(owner)), tf.size(owner))
    place = tf.math.unsorted_segment_min(places, owner, count)
    return _Doubts(tf.math.unsorted_segment_sum(doubts, owner, count), most, place, tf.gather(label, place))
