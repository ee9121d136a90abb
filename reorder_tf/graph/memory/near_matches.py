"""Finds the approved pairs that are most like a sentence. It holds them as pieces, which anyone can read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.align import align
from reorder_tf.data.records import Features, TrainingPair, features_of
from reorder_tf.decoding.guidance import Guide
from reorder_tf.graph.additions import Unit
from reorder_tf.graph.ops import flat
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import END, PAD, START

_MATCHES = 16
_MOST_PIECES = 300  # Of one side. This bounds the search's memory.
_PAST_ALL = 2**63 - 1


class _Lists(NamedTuple):
    """Lists of integers."""

    values: tf.Tensor
    splits: tf.Tensor  # [lists + 1] where each list begins

    @classmethod
    def of(cls, lists: Sequence[Sequence[int] | np.ndarray]) -> "_Lists":
        return cls(
            _stored(np.concatenate(lists), np.int32), _stored(np.cumsum([0, *map(len, lists)]), np.int32)
        )

    def joined(self, rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The values of these [rows], and for each value its list's place in `rows`."""
        places, owner = flat.ranges(*self._edges(rows))
        return tf.gather(self.values, places), owner

    def padded(self, rows: tf.Tensor) -> tf.Tensor:
        """[*rows, longest], filled up with 0."""
        start, stop = self._edges(rows[..., None])
        places = start + tf.range(tf.reduce_max(stop - start))
        return tf.where(places < stop, tf.gather(self.values, tf.minimum(places, stop - 1)), 0)

    def _edges(self, rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return tf.gather(self.splits, rows), tf.gather(self.splits, rows + 1)


class NearMatches(NamedTuple):
    """Similarity is the Dice coefficient of two sources' pieces and bigrams, each weighted by its IDF."""

    sources: _Lists  # The pieces of each pair.
    targets: _Lists
    starts: _Lists  # For each target piece, the span of source pieces that it translates.
    stops: _Lists
    sizes: tf.Tensor  # [pairs] the summed weights of its n-grams
    ngrams: tf.Tensor  # [ngrams + 1] in ascending order; the last stands for any that no pair has
    weights: tf.Tensor  # [ngrams + 1]
    holders: _Lists  # For each n-gram, the pairs that have it.

    @classmethod
    def of(cls, units: Iterable[Unit], codec: Codec) -> "NearMatches":
        # The empty pairs fill a list of matches, and have nothing in common with any sentence.
        empty: Features = {"source": [END], "target": [PAD], "link_sources": [], "link_targets": []}
        pairs = [*[empty] * _MATCHES, *_aligned(units, codec)]
        sources, targets = (_Lists.of([pair[side] for pair in pairs]) for side in ("source", "target"))
        starts, stops = map(_Lists.of, zip(*map(_aligned_spans, pairs), strict=True))

        owner, keys = _ngrams(sources.values, flat.owners(sources.splits))
        keys, holder = np.unique(np.stack([keys, owner]), axis=1)
        distinct, counts = np.unique(keys, return_counts=True)
        weights = np.log1p(len(pairs) / np.append(counts, 1))
        sizes = np.bincount(holder, np.repeat(weights[:-1], counts), len(pairs))
        return cls(
            sources,
            targets,
            starts,
            stops,
            _stored(sizes, np.float32),
            _stored(np.append(distinct, _PAST_ALL), np.int64),
            _stored(weights, np.float32),
            _Lists.of(np.split(holder, np.cumsum(counts))),
        )

    def guide(self, source: tf.Tensor, enabled: tf.Tensor) -> Guide:
        """The matches of each sentence of `source` [sentences, source], for the search to follow."""
        found = tf.TensorSpec([_MATCHES]), tf.TensorSpec([_MATCHES], tf.int32)
        similarity, pairs = tf.map_fn(self._nearest, source, fn_output_signature=found, parallel_iterations=1)
        same = self.sources.padded(pairs)[..., None] == source[:, None, None]
        held = tf.cumsum(tf.pad(tf.cast(tf.reduce_any(same, 3), tf.float32), [[0, 0], [0, 0], [1, 0]]), 2)
        start, stop = self.starts.padded(pairs), self.stops.padded(pairs)
        # A target piece is trusted as far as the request holds the source words that it translates.
        agreement = tf.math.divide_no_nan(
            tf.gather(held, stop, batch_dims=2) - tf.gather(held, start, batch_dims=2),
            tf.cast(stop - start, tf.float32),
        )
        # That a match ends says nothing of the request, whose translation would be cut short.
        pieces = self.targets.padded(pairs)
        weights = tf.where(enabled & (pieces != END), similarity[..., None] * agreement, 0.0)
        return Guide(pieces, weights, tf.cast(tf.reduce_any(same, 2), tf.float32))

    def _nearest(self, source: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """For one sentence, its similarity to each match, and their numbers."""
        pieces = tf.gather(source, flat.places_of(source != PAD))
        keys = tf.unique(_ngrams(pieces, tf.zeros_like(pieces))[1]).y
        rows = tf.searchsorted(self.ngrams, keys)
        rows = tf.where(tf.gather(self.ngrams, rows) == keys, rows, tf.size(self.ngrams) - 1)
        weights, (holders, key) = tf.gather(self.weights, rows), self.holders.joined(rows)
        common = tf.math.unsorted_segment_sum(tf.gather(weights, key), holders, tf.size(self.sizes))
        return tuple(tf.math.top_k(2 * common / (tf.reduce_sum(weights) + self.sizes), _MATCHES))


def _aligned(units: Iterable[Unit], codec: Codec) -> list[Features]:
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
    return [min(at, default=0) for at in linked], [max(at, default=last) + 1 for at in linked]


def _ngrams(pieces: tf.Tensor, owner: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The owner and the key of each piece but END, and of each bigram. All are flat lists."""
    before = tf.where(flat.starts(owner), START, flat.shifted(pieces, 1, PAD))
    unigrams, words = tf.cast(pieces, tf.int64), flat.places_of(pieces != END)
    bigrams = 2**32 * tf.cast(before, tf.int64) + unigrams
    return tf.concat([tf.gather(owner, words), owner], 0), tf.concat([tf.gather(unigrams, words), bigrams], 0)


def _stored(values: np.ndarray, dtype: type) -> tf.Tensor:
    return tf.constant(values.astype(dtype))
