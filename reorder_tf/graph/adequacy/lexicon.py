"""Which words of one side the other side's character n-grams imply. It holds hashes, and no text."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from reorder_tf.graph.adequacy.association import Lists, associated
from reorder_tf.graph.adequacy.regression import regressed
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.text import matches

# A word's labels are itself, its beginnings and its endings, since a prefix or a suffix may negate it.
_VIEWS = ("^(.*)$", "^(.{3}).+$", "^(.{5}).+$", "^.+(.{3})$", "^.+(.{4})$")
_LEAST_SENTENCES = 3
_LARGE_ALPHABET = 300  # In such a one, a single character says something.
_NO_DOUBT, _HIGHEST_PRIOR = -10.0, -1.5  # In log odds.
_BASE, _PRIME = 1_114_121, 2**31 - 1
_FEATURES, _MOST_FEATURES = 8, 160  # A label has the first times the root of its number of sentences.


class Lexicon(tf.Module):
    """Learns from `texts` and their translations, the `others`. In both, spaces part the words.

    Label 0 is for all that is too rare to learn. All words that match `negator` share one more label.
    """

    def __init__(self, texts: tf.Tensor, others: tf.Tensor, negator: str) -> None:
        super().__init__()
        self._negator = negator
        alphabet = np.unique(tf.strings.unicode_decode(others, "UTF-8").values)
        self._shortest = 1 if len(alphabet) > _LARGE_ALPHABET else 3
        self.labelled = self._learn_labels(texts)
        text, hashes = (part.numpy() for part in self._ngrams(others))
        ngrams, numbers = (part.numpy() for part in tf.unique(hashes))
        features, counts = Lists.of(text, numbers, len(others)), np.diff(self.labelled.splits)
        most = np.minimum(_FEATURES * counts**0.5, _MOST_FEATURES).astype(int)
        chosen = associated(self.labelled, features, most)
        weights, biases = regressed(self.labelled, features, chosen)
        priors = np.log(np.maximum(counts, 1) / (len(texts) - counts + 1))
        # A word that most sentences hold, such as "the", is not missing for being less sure than usual.
        priors[(priors > _HIGHEST_PRIOR) & (np.arange(len(priors)) != self.negation)] = _HIGHEST_PRIOR
        used = weights > 0
        self._hashes = _stored(ngrams[chosen.values[used]], np.int32)
        self._weights = _stored(weights[used], np.float32)
        self._splits = _stored(np.cumsum(np.append(0, used))[chosen.splits], np.int32)
        self._sureness = _stored(np.where(counts, priors - biases, _NO_DOUBT), np.float32)

    def labels(self, words: tf.Tensor) -> tf.Tensor:
        """[words, views]."""
        hashes = self._views(words)
        rows = tf.searchsorted(self._labels, tf.reshape(hashes, [-1]), "right") - 1
        rows = tf.reshape(rows, (-1, hashes.shape[1]))
        return tf.where(tf.gather(self._labels, rows) == hashes, rows, 0)

    def doubts(self, labels: tf.Tensor, owner: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
        """How much less likely than usual each label is, in log odds.

        `labels` and the result are [words, views]. Each word's `owner` is its text among `others`.
        """
        start, stop = (tf.gather(self._splits, tf.reshape(labels, [-1]) + edge) for edge in (0, 1))
        splits, places = tf.raw_ops.RaggedRange(starts=start, limits=stop, deltas=1, Tsplits=tf.int32)
        label = tf.searchsorted(splits, tf.range(tf.size(places)), "right") - 1
        wanted = _keys(tf.gather(owner, label // (len(_VIEWS) + 1)), tf.gather(self._hashes, places))
        absent = tf.raw_ops.ListDiff(x=wanted, y=_keys(*self._ngrams(others))).idx
        weights = tf.tensor_scatter_nd_update(
            tf.gather(self._weights, places), absent[:, None], tf.zeros_like(absent, tf.float32)
        )
        support = tf.math.unsorted_segment_sum(weights, label, tf.size(start))
        return tf.gather(self._sureness, labels) - tf.reshape(support, tf.shape(labels))

    def _learn_labels(self, texts: tf.Tensor) -> Lists:
        """The sentences of each label."""
        words = flat.split(texts, " ")
        hashes, numbers = np.unique(np.append(0, self._views(words.parts)), return_inverse=True)
        sentences = Lists.of(numbers[1:], np.repeat(words.owner, len(_VIEWS) + 1), len(hashes))
        kept = (np.diff(sentences.splits) >= _LEAST_SENTENCES) & (hashes > 0)
        self._labels = _stored(np.append(0, hashes[kept]), np.int64)
        self.negation = int(tf.reduce_max(self.labels(words.parts)[:, -1]))  # Its label.
        within = kept[sentences.owners]
        return Lists.of(np.cumsum(kept)[sentences.owners[within]], sentences.values[within], kept.sum() + 1)

    def _ngrams(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Each n-gram's text and hash. A short word is one with the spaces around it."""
        splits, characters = tf.raw_ops.UnicodeDecode(
            input=" " + texts + " ", input_encoding="UTF-8", Tsplits=tf.int32
        )
        text = tf.searchsorted(splits, tf.range(tf.size(characters)), "right") - 1
        characters = tf.cast(characters, tf.int64)
        hashes, found = tf.zeros_like(characters), []
        for size in range(1, self._shortest + 3):
            later = flat.shifted(characters, 1 - size, 0)
            hashes = (hashes * _BASE + later) % _PRIME
            if size >= self._shortest:
                found.append(tf.where(flat.shifted(text, 1 - size, -1) == text, hashes, -1))
        places = tf.where(tf.stack(found) >= 0)
        return tf.gather(text, places[:, 1]), tf.gather_nd(tf.stack(found), places)

    def _views(self, words: tf.Tensor) -> tf.Tensor:
        """[words, views] hashes, with 0 where a view does not apply. The last is that of negation."""
        distinct, number = tf.unique(words)
        parts = [
            tf.strings.regex_replace(distinct, f"{view}|.*", rf"{at}\1") for at, view in enumerate(_VIEWS)
        ]
        views = tf.stack([*parts, tf.where(matches(distinct, self._negator), "negation", "")], 1)
        hashes = tf.strings.to_hash_bucket_fast(views, 2**63 - 1)
        return tf.gather(tf.where(tf.strings.length(views) > 1, hashes, 0), number)


def _keys(texts: tf.Tensor, hashes: tf.Tensor) -> tf.Tensor:
    return tf.cast(texts, tf.int64) * _PRIME + tf.cast(hashes, tf.int64)


def _stored(values: Sequence | np.ndarray, dtype: type) -> tf.Variable:
    return tf.Variable(np.asarray(values, dtype), trainable=False)
