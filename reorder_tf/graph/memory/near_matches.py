"""Finds the approved pairs that are most like a sentence. It holds them as pieces, which anyone can read."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from reorder_tf.align import align
from reorder_tf.data.records import Features, TrainingPair, features_of
from reorder_tf.decoding.guidance import Guide
from reorder_tf.graph.additions import Unit
from reorder_tf.graph.ops import flat
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import END, PAD, START

_MATCHES = 8
_MOST_PIECES = 300  # Of one side. This bounds the search's memory.
_PAST_ALL = 2**63 - 1


class NearMatches(tf.Module):
    """Similarity is the Dice coefficient of two sources' pieces and bigrams, each weighted by its IDF."""

    def __init__(self, layers: Sequence[Sequence[Unit]], codec: Codec) -> None:
        super().__init__()
        # The empty pairs fill a list of matches, and have nothing in common with any sentence.
        empty: Features = {"source": [END], "target": [PAD], "link_sources": [], "link_targets": []}
        pairs = [*[empty] * _MATCHES, *_aligned([unit for layer in layers for unit in layer], codec)]
        self._sources, self._targets = (_Lists([own[side] for own in pairs]) for side in ("source", "target"))
        self._starts, self._stops = map(_Lists, zip(*map(_aligned_spans, pairs), strict=True))

        owner, keys = _ngrams(self._sources.values, self._sources.owners())
        keys, holder = np.unique(np.stack([keys, owner]), axis=1)
        distinct, counts = np.unique(keys, return_counts=True)
        weights = np.log1p(len(pairs) / np.append(counts, 1))
        self._keys, self._weights = _stored(np.append(distinct, _PAST_ALL)), _stored(weights, np.float32)
        self._holders = _Lists(np.split(holder, np.cumsum(counts)))
        self._sizes = _stored(np.bincount(holder, np.repeat(weights[:-1], counts), len(pairs)), np.float32)

    def __call__(self, source: tf.Tensor, enabled: tf.Tensor) -> Guide:
        """`source` is [sentences, source]."""
        found = tf.TensorSpec([_MATCHES]), tf.TensorSpec([_MATCHES], tf.int32)
        similarity, pairs = tf.map_fn(self._nearest, source, fn_output_signature=found, parallel_iterations=1)
        same = self._sources.padded(pairs)[..., None] == source[:, None, None]
        held = tf.cumsum(tf.pad(tf.cast(tf.reduce_any(same, 3), tf.float32), [[0, 0], [0, 0], [1, 0]]), 2)
        start, stop = self._starts.padded(pairs), self._stops.padded(pairs)
        # A target piece is trusted as far as the request holds the source words that it translates.
        agreement = tf.math.divide_no_nan(
            tf.gather(held, stop, batch_dims=2) - tf.gather(held, start, batch_dims=2),
            tf.cast(stop - start, tf.float32),
        )
        weights = tf.where(enabled, similarity[..., None] * agreement, 0.0)
        return Guide(self._targets.padded(pairs), weights, tf.cast(tf.reduce_any(same, 2), tf.float32))

    def _nearest(self, source: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """For one sentence, its similarity to each match, and their numbers."""
        pieces = tf.gather(source, flat.places_of(source != PAD))
        keys = tf.unique(_ngrams(pieces, tf.zeros_like(pieces))[1]).y
        rows = tf.searchsorted(self._keys, keys)
        rows = tf.where(tf.gather(self._keys, rows) == keys, rows, self._keys.shape[0] - 1)
        weights, (holders, key) = tf.gather(self._weights, rows), self._holders.flat(rows)
        common = tf.math.unsorted_segment_sum(tf.gather(weights, key), holders, self._sizes.shape[0])
        return tuple(tf.math.top_k(2 * common / (tf.reduce_sum(weights) + self._sizes), _MATCHES))


class _Lists(tf.Module):
    """Lists of integers."""

    def __init__(self, lists: Sequence[Sequence[int] | np.ndarray]) -> None:
        super().__init__()
        self.values = _stored(np.concatenate(lists), np.int32)
        self._splits = _stored(np.cumsum([0, *map(len, lists)]), np.int32)

    def owners(self) -> tf.Tensor:
        return tf.ragged.row_splits_to_segment_ids(self._splits, out_type=tf.int32)

    def flat(self, rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The values of these [rows], and for each its place in `rows`."""
        places = tf.ragged.range(*self._edges(rows), row_splits_dtype=tf.int32)
        return tf.gather(self.values, places.values), places.value_rowids()

    def padded(self, rows: tf.Tensor) -> tf.Tensor:
        """[*rows, longest], filled up with 0."""
        start, stop = self._edges(rows[..., None])
        places = start + tf.range(tf.reduce_max(stop - start))
        return tf.where(places < stop, tf.gather(self.values, tf.minimum(places, stop - 1)), 0)

    def _edges(self, rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return tf.gather(self._splits, rows), tf.gather(self._splits, rows + 1)


def _aligned(units: Sequence[Unit], codec: Codec) -> list[Features]:
    texts = dict.fromkeys((unit.source, unit.target) for unit in units)
    sources, targets = (
        [splitter.words(pair[side]) for pair in texts]
        for side, splitter in enumerate((codec.source, codec.target))
    )
    linked = zip(sources, targets, align(sources, targets), strict=True)
    pairs = (features_of(TrainingPair(0, *pair, orders=()), codec) for pair in linked)
    return [pair for pair in pairs if max(len(pair["source"]), len(pair["target"])) <= _MOST_PIECES]


def _aligned_spans(pair: Features) -> tuple[list[int], list[int]]:
    """Where each target piece's source starts and stops. One without a link rests on the whole source."""
    linked: list[list[int]] = [[] for _ in pair["target"]]
    for source, target in zip(pair["link_sources"], pair["link_targets"], strict=True):
        linked[target].append(source)
    last = len(pair["source"]) - 1
    return [min(own, default=0) for own in linked], [max(own, default=last) + 1 for own in linked]


def _ngrams(pieces: tf.Tensor, owner: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The owner and the key of each piece but END, and of each bigram. All are flat lists."""
    before = tf.where(flat.starts(owner), START, flat.shifted(pieces, 1, PAD))
    unigrams, words = tf.cast(pieces, tf.int64), flat.places_of(pieces != END)
    bigrams = 2**32 * tf.cast(before, tf.int64) + unigrams
    return tf.concat([tf.gather(owner, words), owner], 0), tf.concat([tf.gather(unigrams, words), bigrams], 0)


def _stored(values: np.ndarray, dtype: type = np.int64) -> tf.Tensor:
    return tf.constant(values.astype(dtype))
