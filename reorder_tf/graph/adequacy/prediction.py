"""Predicts one side's words from the other side's character n-grams. It holds hashes, and no words."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from reorder_tf.graph.adequacy.regression import Lists, associated, regressed
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.text import matches, rewrite
from reorder_tf.lexicon.negators import MARKED_IMPLICIT, MARKED_NEGATOR, SEPARATOR, Negators

# A word's labels are itself, its beginnings and its endings, so that an unseen form of it has some too.
_VIEWS = ("^(.*)$", "^(.{3}).+$", "^(.{5}).+$", "^.+(.{3})$", "^.+(.{4})$")
_LEAST_SENTENCES = 3
_LARGE_ALPHABET = 300  # Characters. With more, as in Chinese, a single one says something.
_NO_DOUBT, _HIGHEST_PRIOR = -10.0, -1.5  # In log odds.
_BASE, _PRIME = 1_114_121, 2**31 - 1
_FEATURES, _MOST_FEATURES = 8, 160  # A label in n sentences has 8 times the root of n, up to the most.


class WordPredictor(tf.Module):
    """Learns from `texts` and their translations, the `others`. In both, spaces part the words.

    Label 0 is for all that is too rare to learn. All `negators` share the last label, `negation`.
    """

    def __init__(self, texts: tf.Tensor, others: tf.Tensor, negators: Negators) -> None:
        super().__init__()
        self._negators = negators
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
        # A negator needs a translation even if the corpus never shows one.
        unseen = np.append(np.full(self.negation, _NO_DOUBT), 0.0)
        self._sureness = _stored(np.where(counts, priors - biases, unseen), np.float32)

    def negating(self, words: tf.Tensor, owner: tf.Tensor, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """[words] each: the negators, and the implicit ones. `owner` numbers each word's text, of `texts`."""
        lines = flat.join(" " + words + f" {SEPARATOR}", owner, texts)
        marked = flat.split(rewrite(lines, self._negators.rewrites), SEPARATOR).parts
        marked = tf.gather(marked, flat.places_of(marked != ""))
        return matches(marked, MARKED_NEGATOR), matches(marked, MARKED_IMPLICIT)

    def labels(self, words: tf.Tensor, is_negator: tf.Tensor) -> tf.Tensor:
        """[words, views]. The last view is that of negation."""
        hashes = self._views(words)
        rows = flat.rank_in(self._labels, hashes) - 1
        labels = tf.where(tf.gather(self._labels, rows) == hashes, rows, 0)
        return tf.concat([labels, tf.where(is_negator, self.negation, 0)[:, None]], 1)

    def doubts(self, labels: tf.Tensor, owner: tf.Tensor, others: tf.Tensor) -> tf.Tensor:
        """How much less likely than usual each label is, in log odds.

        `labels` and the result are [words, views]. Each word's `owner` is its text among `others`.
        """
        distinct, number = tf.unique(tf.reshape(labels, [-1]))
        places, label = flat.ranges(*(tf.gather(self._splits, distinct + edge) for edge in (0, 1)))
        feature, holders = self._holders(tf.gather(self._hashes, places), others)
        held = flat.places_of(feature > 0)
        support = tf.raw_ops.SparseTensorDenseMatMul(  # [labels, others]
            a_indices=tf.gather(tf.stack([label, feature], 1), held),
            a_values=tf.gather(self._weights, tf.gather(places, held)),
            a_shape=tf.cast([tf.size(distinct), tf.shape(holders)[0]], tf.int64),
            b=holders,
        )
        cells = tf.reshape(number, tf.shape(labels)) * tf.size(others) + owner[:, None]
        return tf.gather(self._sureness, labels) - tf.gather(tf.reshape(support, [-1]), cells)

    def _holders(self, features: tf.Tensor, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Each hash's row, or 0 if no text has it, and [rows, texts] whether a text has it."""
        text, hashes = self._ngrams(texts)
        distinct, number = tf.unique(tf.concat([hashes, features], 0))
        of_texts, of_features = tf.split(number, [tf.size(hashes), tf.size(features)])
        is_shared = tf.minimum(*(_marks(rows, tf.size(distinct)) for rows in (of_texts, of_features)))
        row, rows = is_shared * tf.cumsum(is_shared), tf.reduce_sum(is_shared) + 1
        holders = _marks(tf.gather(row, of_texts) * tf.size(texts) + text, rows * tf.size(texts), tf.float32)
        return tf.gather(row, of_features), tf.reshape(holders, (rows, tf.size(texts)))

    def _learn_labels(self, texts: tf.Tensor) -> Lists:
        """The sentences of each label."""
        words = flat.split(texts, " ")
        hashes, numbers = np.unique(np.append(0, self._views(words.parts)), return_inverse=True)
        sentences = Lists.of(numbers[1:], np.repeat(words.owner, len(_VIEWS)), len(hashes))
        kept = (np.diff(sentences.splits) >= _LEAST_SENTENCES) & (hashes > 0)
        self._labels = _stored(np.append(0, hashes[kept]), np.int64)
        self.negation = int(kept.sum()) + 1
        negated = words.owner.numpy()[self.negating(words.parts, words.owner, len(texts))[0].numpy()]
        within = kept[sentences.owners]
        labels = np.append(np.cumsum(kept)[sentences.owners[within]], np.full(len(negated), self.negation))
        return Lists.of(labels, np.append(sentences.values[within], negated), self.negation + 1)

    def _ngrams(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Each n-gram's text and hash. A short word is one with the spaces around it."""
        splits, characters = tf.raw_ops.UnicodeDecode(
            input=" " + texts + " ", input_encoding="UTF-8", Tsplits=tf.int32
        )
        text, sizes = flat.owners(splits), range(self._shortest, self._shortest + 3)
        # [offset in an n-gram, where it begins]
        windows = tf.minimum(tf.range(sizes[-1])[:, None] + tf.range(tf.size(text)), tf.size(text))
        hashes = _powers(sizes) @ tf.gather(tf.cast(tf.pad(characters, [[0, 1]]), tf.int64), windows)
        last = tf.gather(tf.pad(text, [[0, 1]], constant_values=-1), windows[sizes[0] - 1 :])
        places = tf.where(last == text)
        return tf.gather(text, places[:, 1]), tf.cast(tf.gather_nd(hashes, places) % _PRIME, tf.int32)

    def _views(self, words: tf.Tensor) -> tf.Tensor:
        """[words, views] hashes, with 0 where a view does not apply."""
        distinct, number = tf.unique(words)
        parts = [
            tf.strings.regex_replace(distinct, f"{view}|.*", rf"{at}\1") for at, view in enumerate(_VIEWS)
        ]
        views = tf.stack(parts, 1)
        hashes = tf.strings.to_hash_bucket_fast(views, 2**63 - 1)
        return tf.gather(tf.where(tf.strings.length(views) > 1, hashes, 0), number)


def _powers(sizes: range) -> tf.Tensor:
    """[sizes, offset]: each character's factor in the polynomial hash of an n-gram."""
    rows = ([pow(_BASE, power, _PRIME) for power in reversed(range(size))] for size in sizes)
    return tf.constant([row + [0] * (sizes[-1] - len(row)) for row in rows], tf.int64)


def _marks(numbers: tf.Tensor, size: tf.Tensor, dtype: tf.DType = tf.int32) -> tf.Tensor:
    """[size], with 1 at `numbers` and 0 elsewhere."""
    marks = tf.raw_ops.DenseBincount(
        input=numbers[None], size=size, weights=tf.zeros(0, dtype), binary_output=True
    )
    return tf.reshape(marks, [-1])


def _stored(values: Sequence | np.ndarray, dtype: type) -> tf.Tensor:
    return tf.constant(np.asarray(values, dtype))
