"""Runs text rules in the graph, as text/rules.py and text/cutting.py do in Python."""

from collections.abc import Sequence

import tensorflow as tf
import tensorflow_text

from reorder_tf.text.cutting import PAUSE, stride_and_reach
from reorder_tf.text.rules import Rewrites, TextRules


def rewrite(text: tf.Tensor, rewrites: Rewrites) -> tf.Tensor:
    for pattern, replacement in rewrites:
        text = tf.strings.regex_replace(text, pattern, replacement)
    return text


def clean(text: tf.Tensor, rules: TextRules) -> tf.Tensor:
    return rewrite(tensorflow_text.normalize_utf8(text, "NFC"), rules.clean)


def sentences(cleaned: tf.Tensor, rules: TextRules) -> tf.RaggedTensor:
    return _lines(rewrite(cleaned, rules.sentences))


def words(cleaned: tf.Tensor, rules: TextRules) -> tf.RaggedTensor:
    return _lines(tf.strings.regex_replace(" " + cleaned, f" ?(?:{rules.word})", "\\0\n"))


def keys(words: tf.Tensor, rules: TextRules) -> tf.Tensor:
    return rewrite(tf.strings.lower(tensorflow_text.normalize_utf8(words, "NFKC"), "utf-8"), rules.fold)


def bare(words: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_replace(words, "^ ", "")


def stretches(keys: tf.RaggedTensor, limit: int) -> tf.RaggedTensor:
    """The same values in more rows, of at most `limit` each. No row may be empty."""
    stride, reach = stride_and_reach(limit)
    starts, limits = keys.row_starts(), keys.row_limits()
    due = tf.ragged.range(
        tf.where(limits - starts > limit, tf.minimum(starts + stride, limits), limits), limits, stride
    ).values
    window = due[:, None] - tf.range(reach, dtype=due.dtype)
    pauses = tf.strings.regex_full_match(tf.gather(keys.values, window - 1), PAUSE)
    cuts = due - tf.argmax(tf.cast(pauses, tf.int32), 1, due.dtype)
    return tf.RaggedTensor.from_row_starts(keys.values, tf.sort(tf.concat([starts, cuts], 0)), validate=False)


def row_table(keys: Sequence[str]) -> tf.lookup.StaticHashTable:
    """Maps `keys[n]` to n + 1, and anything else to 0."""
    # A table cannot be empty, and no key holds a line feed.
    return tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer(["\n", *keys], tf.range(len(keys) + 1, dtype=tf.int64)), 0
    )


def _lines(text: tf.Tensor) -> tf.RaggedTensor:
    lines = tf.strings.split(text, "\n")
    return tf.ragged.boolean_mask(lines, (lines != "") & (lines != " ")).with_row_splits_dtype(tf.int32)
