"""NFC and NFKC from tables in the graph. The text ops need ICU's data, which the model server may lack."""

import sys
import unicodedata
from collections.abc import Iterable
from functools import cache, partial
from typing import Literal

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.control_flow import changed_where
from reorder_tf.graph.ops import flat

_LONGEST_CHAIN = 3  # No character is made of more marks.
_POINTS = sys.maxunicode + 1
_ASSIGNED = 0x30000  # Nothing past it decomposes or combines.


class Normalizer(tf.Module):
    def __init__(self) -> None:
        super().__init__()
        self._decomposed = {
            "NFC": _table(_decompositions("NFD"), ""),
            "NFKC": _table(_decompositions("NFKD"), ""),
        }
        self._classes = _table(_classes(), 0)
        self._composed = _table(_compositions(), 0)

    def __call__(self, texts: tf.Tensor, form: str) -> tf.Tensor:
        """`texts` [rows] are valid UTF-8, and `form` is NFC or NFKC."""
        may_change = ~tf.strings.regex_full_match(texts, _stable())
        return changed_where(may_change, partial(self._normalized, form=form), texts)

    def _normalized(self, texts: tf.Tensor, form: str) -> tf.Tensor:
        points, row = code_points(texts)
        decomposed = self._decomposed[form].lookup(points)
        return self._composition(
            flat.join(tf.where(decomposed == "", characters(points), decomposed), row, tf.size(texts))
        )

    def _composition(self, decomposed: tf.Tensor) -> tf.Tensor:
        points, row = code_points(decomposed)
        classes = self._classes.lookup(points)
        cluster = tf.cumsum(tf.cast((classes == 0) | flat.starts(row), tf.int64))
        # Only marks can move, and most text has none.
        marks = flat.places_of(classes > 0)
        in_order = tf.gather(marks, tf.argsort(tf.gather(cluster * 256 + classes, marks), stable=True))
        points = tf.tensor_scatter_nd_update(points, marks[:, None], tf.gather(points, in_order))
        shapes = [tf.TensorShape([None])] * 2 + [tf.TensorShape([])]
        points, row, _ = tf.while_loop(
            lambda points, row, changed: changed,
            self._one_round,
            [points, row, True],
            shapes,
            maximum_iterations=_LONGEST_CHAIN,
        )
        return flat.join(characters(points), row, tf.size(decomposed))

    def _one_round(self, points: tf.Tensor, row: tf.Tensor, _: tf.Tensor) -> list[tf.Tensor]:
        """Each base character takes in the first character that it can."""
        classes, places, first = self._classes.lookup(points), tf.range(tf.size(points)), flat.starts(row)
        is_base = (classes == 0) | first
        earlier_bases = tf.cumsum(tf.cast(is_base, tf.int32), exclusive=True)
        base = tf.gather(tf.pad(flat.places_of(is_base), [[1, 0]]), earlier_bases)
        reachable = ~first & ((base == places - 1) | (flat.shifted(classes, 1, 0) < classes))
        composed = self._composed.lookup(tf.gather(points, base) * _POINTS + points)
        able = tf.where(reachable & (composed > 0), places, tf.size(points))
        taken = places == tf.gather(tf.math.unsorted_segment_min(able, base, tf.size(points)), base)
        changed, kept = flat.places_of(taken), flat.places_of(~taken)
        points = tf.tensor_scatter_nd_update(
            points, tf.gather(base, changed)[:, None], tf.gather(composed, changed)
        )
        return [tf.gather(points, kept), tf.gather(row, kept), tf.size(changed) > 0]


def code_points(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The points of all `texts`, and the text that each is from."""
    splits, points = tf.raw_ops.UnicodeDecode(input=texts, input_encoding="UTF-8", Tsplits=tf.int32)
    return tf.cast(points, tf.int64), flat.owners(splits)


def characters(points: tf.Tensor) -> tf.Tensor:
    """UTF-8 for each point. TensorFlow's op would replace the noncharacters that mark spans."""
    length = 1 + flat.rank_in(np.array([0x80, 0x800, 0x10000]), points)
    later = length[:, None] - 1 - tf.range(4)  # [points, 4] how many bytes follow each byte
    bits = tf.bitwise.right_shift(tf.cast(points, tf.int32)[:, None], 6 * tf.maximum(later, 0))
    leading = bits + tf.gather([0, 0, 0xC0, 0xE0, 0xF0], length)[:, None]
    values = tf.where(later < 0, 256, tf.where(np.arange(4) == 0, leading, 0x80 + bits % 64))
    return tf.strings.reduce_join(tf.gather([*(bytes([value]) for value in range(256)), b""], values), 1)


def none_of(points: Iterable[int]) -> str:
    """A pattern for text without these code points, which all lie past ASCII."""
    runs = np.split(ordered := np.array(sorted(points)), np.flatnonzero(np.diff(ordered) > 1) + 1)
    return "[^" + "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs) + "]*"


def _table(entries: dict, missing: str | int) -> tf.lookup.StaticHashTable:
    values = tf.constant(list(entries.values()), tf.string if isinstance(missing, str) else tf.int64)
    return tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer(np.fromiter(entries, np.int64), values), missing
    )


@cache
def _decompositions(form: Literal["NFD", "NFKD"]) -> dict[int, str]:
    """Hangul syllables have none here, and need none: they compose as they are."""
    listed = (chr(point) for point in range(_ASSIGNED) if unicodedata.decomposition(chr(point)))
    return {ord(one): many for one in listed if (many := unicodedata.normalize(form, one)) != one}


@cache
def _stable() -> str:
    """Matches most of the text that both forms leave as it is."""
    unstable = {*_classes(), *(pair % _POINTS for pair in _compositions())}
    unstable |= {
        point for point in _decompositions("NFKD") if not unicodedata.is_normalized("NFKC", chr(point))
    }
    return none_of(unstable)


@cache
def _classes() -> dict[int, int]:
    return {point: rank for point in range(_ASSIGNED) if (rank := unicodedata.combining(chr(point)))}


@cache
def _compositions() -> dict[int, int]:
    pairs = {}
    for point in (*_decompositions("NFD"), *range(0xAC00, 0xD7A4)):
        if unicodedata.normalize("NFC", chr(point)) == chr(point):
            listed, parts = (
                unicodedata.decomposition(chr(point)).split(),
                unicodedata.normalize("NFD", chr(point)),
            )
            hangul = ord(unicodedata.normalize("NFC", parts[:-1])[0]), ord(parts[-1])
            first, second = (int(part, 16) for part in listed) if len(listed) == 2 else hangul
            pairs[first * _POINTS + second] = point
    return pairs
