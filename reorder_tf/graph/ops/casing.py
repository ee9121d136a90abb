"""Python's `lower` and `upper`, from tables in the graph. TensorFlow's follow the machine's locale."""

from collections.abc import Callable
from functools import cache

import numpy as np
import tensorflow as tf

from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.normalizing import characters, code_points

_POINTS = 0x20000  # Nothing past it has a case.
_CASED, _IGNORED = r"\p{Lu}\p{Ll}\p{Lt}", r"\p{Mn}\p{Me}\p{Cf}\p{Lm}\p{Sk}'’‘.:·"
_FINAL_SIGMA = f"([{_CASED}][{_IGNORED}]*)Σ([{_IGNORED}]*(?:[^{_CASED}{_IGNORED}]|$))"


def lower(texts: tf.Tensor) -> tf.Tensor:
    """`texts`, of any shape, are valid UTF-8."""
    return _mapped(texts, tf.strings.lower, str.lower)


def upper(texts: tf.Tensor) -> tf.Tensor:
    """`texts`, of any shape, are valid UTF-8."""
    return _mapped(texts, tf.strings.upper, str.upper)


def _mapped(
    texts: tf.Tensor, in_ascii: Callable[[tf.Tensor], tf.Tensor], change: Callable[[str], str]
) -> tf.Tensor:
    listed = tf.reshape(texts, [-1])
    rows = flat.places_of(~tf.strings.regex_full_match(listed, r"[\x00-\x7f]*"))
    others = tf.gather(listed, rows)
    if change is str.lower:
        others = tf.strings.regex_replace(others, _FINAL_SIGMA, r"\1ς\2")
    points, row = code_points(others)
    keys, values = map(tf.constant, _table(change))
    at = tf.minimum(tf.searchsorted(keys, points), tf.size(keys) - 1)
    changed = tf.where(tf.gather(keys, at) == points, tf.gather(values, at), characters(points))
    # Given no encoding, TensorFlow's op changes ASCII alone, and in the same way everywhere.
    whole = tf.tensor_scatter_nd_update(
        in_ascii(listed), rows[:, None], flat.join(changed, row, tf.size(rows))
    )
    return tf.reshape(whole, tf.shape(texts))


@cache
def _table(change: Callable[[str], str]) -> tuple[np.ndarray, list[str]]:
    changed = {point: other for point in range(_POINTS) if (other := change(chr(point))) != chr(point)}
    return np.fromiter(changed, np.int64), list(changed.values())
