"""Python's `lower` and `upper`, from tables in the graph. TensorFlow's follow the machine's locale."""

from collections.abc import Callable
from functools import cache

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.control_flow import changed_where
from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.normalizing import characters, code_points, none_of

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
    keys, values = _table(change)

    def by_table(others: tf.Tensor) -> tf.Tensor:
        if change is str.lower:
            others = tf.strings.regex_replace(others, _FINAL_SIGMA, r"\1ς\2")
        points, row = code_points(others)
        at = tf.maximum(flat.rank_in(keys, points) - 1, 0)
        changed = tf.where(
            tf.gather(keys, at) == points, tf.gather(tf.constant(values), at), characters(points)
        )
        return flat.join(changed, row, tf.size(others))

    # Given no encoding, TensorFlow's op changes ASCII alone, and in the same way everywhere.
    has_others = ~tf.strings.regex_full_match(texts, none_of(keys[keys > 0x7F]))
    return changed_where(has_others, lambda _, others: by_table(others), in_ascii(texts), texts)


@cache
def _table(change: Callable[[str], str]) -> tuple[np.ndarray, list[str]]:
    changed = {point: other for point in range(_POINTS) if (other := change(chr(point))) != chr(point)}
    return np.fromiter(changed, np.int64), list(changed.values())
