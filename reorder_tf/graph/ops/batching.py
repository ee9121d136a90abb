"""Works through rows in batches of similar length."""

from collections.abc import Callable
from typing import TypeVar

import tensorflow as tf

Results = TypeVar("Results")


def fold_by_length(
    lengths: tf.Tensor, budget: int, results: Results, add: Callable[[Results, tf.Tensor], Results]
) -> Results:
    """Calls `add(results, rows)` for batches of up to `budget` padded items, or one row, longest first."""
    rows = tf.argsort(lengths, direction="DESCENDING", stable=True)

    def step(start: tf.Tensor, results: Results) -> tuple[tf.Tensor, Results]:
        stop = start + tf.maximum(budget // lengths[rows[start]], 1)
        return stop, add(results, rows[start:stop])

    shapes = tf.nest.map_structure(
        lambda part: tf.TensorShape([None] * part.shape.rank), (tf.constant(0), results)
    )
    return tf.while_loop(
        lambda start, _: start < tf.size(rows), step, (0, results), shapes, parallel_iterations=1
    )[1]
