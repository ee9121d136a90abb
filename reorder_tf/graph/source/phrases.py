"""Chooses among the phrases of a list that a text holds: the longest first, and then the leftmost."""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.graph.ops import flat

_ROUNDS = 50  # Each settles one link in a chain of phrases that overlap.


class Matches(NamedTuple):
    at: tf.Tensor  # [matches, 2] its first word, and how many follow that
    begins: tf.Tensor  # [words]
    owner: tf.Tensor  # [words] its match, counted from 1, or else 0

    @property
    def goes_on(self) -> tf.Tensor:
        """[words]: a later word of a match."""
        return (self.owner > 0) & ~self.begins


def phrases_of(tokens: tf.Tensor, later: tf.Tensor, segment: tf.Tensor, longest: int) -> tf.Tensor:
    """[words, extent]: the phrases that begin at each word, or nothing past its sentence's end.

    The others are [words]. `later` has the tokens as they stand after another.
    """
    phrase, phrases = tokens, [tokens]
    for extent in range(1, longest):
        phrase += flat.shifted(later, -extent, "")
        phrases.append(tf.where(flat.shifted(segment, -extent, -1) == segment, phrase, ""))
    return tf.stack(phrases, 1)


def matches_of(is_listed: tf.Tensor) -> Matches:
    """`is_listed` is [words, extent]. No two matches overlap."""
    size, found = tf.shape(is_listed)[0], tf.cast(tf.where(is_listed), tf.int32)
    at = tf.gather(found, flat.places_of(_without_overlaps(found, size, is_listed.shape[1])))
    marks = tf.ones_like(at[:, 0])
    begins, ends = (tf.scatter_nd(edge[:, None], marks, [size]) for edge in (at[:, 0], at[:, 0] + at[:, 1]))
    within = tf.cumsum(begins) > tf.cumsum(ends, exclusive=True)
    return Matches(at, begins > 0, tf.where(within, tf.cumsum(begins), 0))


def _without_overlaps(found: tf.Tensor, size: tf.Tensor, longest: int) -> tf.Tensor:
    """[matches]: which are kept."""
    start, extent = tf.unstack(found, axis=1)
    covered = start[:, None] + tf.minimum(tf.range(longest), extent[:, None])
    rank = (extent + 1) * size - start

    def highest_nearby(values: tf.Tensor) -> tf.Tensor:
        at_word = tf.math.unsorted_segment_max(values[:, None] + tf.zeros_like(covered), covered, size)
        return tf.reduce_max(tf.gather(at_word, covered), 1)

    def settle(undecided: tf.Tensor, kept: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        wins = undecided & (rank == highest_nearby(tf.where(undecided, rank, 0)))
        return undecided & (highest_nearby(tf.cast(wins, tf.int32)) == 0), kept | wins

    shapes = (tf.TensorShape([None]),) * 2
    return tf.while_loop(
        lambda undecided, _: tf.reduce_any(undecided),
        settle,
        (rank > 0, rank < 0),
        shapes,
        maximum_iterations=_ROUNDS,
    )[1]
