"""Lists of lists as flat tensors with each value's owner. Ragged tensors do the same with many more ops."""

from typing import NamedTuple

import tensorflow as tf

APART = b"\xff"  # No UTF-8 holds this byte, so it can part any texts.


class Split(NamedTuple):
    """Each is [parts]."""

    parts: tf.Tensor
    owner: tf.Tensor
    place: tf.Tensor  # Within the owner.


def split(texts: tf.Tensor, separator: str | bytes) -> Split:
    indices, parts, _ = tf.raw_ops.StringSplitV2(input=texts, sep=separator)
    return Split(parts, *tf.unstack(tf.cast(indices, tf.int32), axis=1))


def join(parts: tf.Tensor, owner: tf.Tensor, owners: tf.Tensor, separator: str = "") -> tf.Tensor:
    return tf.strings.unsorted_segment_join(parts, owner, owners, separator)


def count(flags: tf.Tensor, owner: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
    return tf.math.unsorted_segment_sum(tf.cast(flags, tf.int32), owner, owners)


def places_of(flags: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.reshape(tf.where(flags), [-1]), tf.int32)


def rank_in(ordered: tf.Tensor, values: tf.Tensor) -> tf.Tensor:
    """How many of the `ordered` list are no greater than each of `values`, which have any shape."""
    ranks = tf.raw_ops.UpperBound(
        sorted_inputs=tf.reshape(ordered, (1, -1)), values=tf.reshape(values, (1, -1))
    )
    return tf.reshape(ranks, tf.shape(values))


def owners(splits: tf.Tensor) -> tf.Tensor:
    """The owner of each value, given where the values of each owner begin and the last ones end."""
    stops = splits[1:]
    return tf.cumsum(tf.math.unsorted_segment_sum(tf.ones_like(stops), stops, splits[-1] + 1))[:-1]


def ranges(starts: tf.Tensor, stops: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The numbers in all those ranges, and the range that each is from."""
    splits, numbers = tf.raw_ops.RaggedRange(starts=starts, limits=stops, deltas=1, Tsplits=tf.int32)
    return numbers, owners(splits)


def shifted(values: tf.Tensor, by: int, filler: object) -> tf.Tensor:
    """Along the last axis, the value `by` places earlier, or later if `by` is negative."""
    edges = [[0, 0]] * (values.shape.rank - 1) + [[max(by, 0), max(-by, 0)]]
    padded = tf.pad(values, edges, constant_values=filler)
    return padded[..., :-by] if by > 0 else padded[..., -by:]


def starts(owner: tf.Tensor) -> tf.Tensor:
    """Whether each value is its owner's first."""
    return owner != shifted(owner, 1, -1)
