"""The graph's loops and branches. An op takes microseconds even on empty tensors, so it pays to skip some."""

from collections.abc import Callable
from typing import Any, TypeVar

import tensorflow as tf

Nested = TypeVar("Nested")


def loop(goes_on: Callable[..., tf.Tensor], body: Callable[..., Any], variables: Nested) -> Nested:
    """`tf.while_loop`, for `variables` that keep only their ranks."""
    ranks = tf.nest.map_structure(lambda part: tf.TensorShape([None] * part.shape.rank), variables)
    return tf.while_loop(goes_on, body, variables, ranks, parallel_iterations=1)


def when(flags: tf.Tensor, compute: Callable[[], Nested], otherwise: Nested) -> Nested:
    """`compute()` if any of `flags` is set, or else `otherwise`.

    It is a loop of at most one turn. In the single-threaded executor, `tf.cond` would wait for another
    thread of the pool, and a busy server has none.
    """
    start = tf.reduce_any(flags) if flags.shape.rank else flags, otherwise
    return loop(lambda is_due, _: is_due, lambda *_: (False, compute()), start)[1]


def changed_where(flags: tf.Tensor, change: Callable[..., tf.Tensor], *values: tf.Tensor) -> tf.Tensor:
    """The first of `values`, with the results of `change` at `flags`. It gets a list from each of them."""

    def compute() -> tf.Tensor:
        places = tf.where(flags)
        changed = change(*(tf.gather_nd(part, places) for part in values))
        return tf.tensor_scatter_nd_update(values[0], places, changed)

    return when(flags, compute, values[0])


def fold_by_length(
    lengths: tf.Tensor, budget: int, results: Nested, add: Callable[[Nested, tf.Tensor], Nested]
) -> Nested:
    """Calls `add(results, rows)` for batches of up to `budget` padded items, or one row, longest first."""
    count = tf.size(lengths)
    lengths, rows = tf.math.top_k(lengths, count)

    def step(start: tf.Tensor, results: Nested) -> tuple[tf.Tensor, Nested]:
        stop = start + tf.maximum(budget // tf.gather(lengths, start), 1)
        return stop, add(results, rows[start:stop])

    return loop(lambda start, _: start < count, step, (tf.constant(0), results))[1]


def take(structure: Nested, rows: tf.Tensor) -> Nested:
    """The `rows` of each tensor."""
    return tf.nest.map_structure(lambda part: None if part is None else tf.gather(part, rows), structure)
