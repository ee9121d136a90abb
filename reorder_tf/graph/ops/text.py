"""Runs text rules in the graph, as text/rules.py and text/cutting.py do in Python."""

from collections.abc import Sequence

import tensorflow as tf

from reorder_tf.graph.ops import flat
from reorder_tf.graph.ops.normalizing import Normalizer
from reorder_tf.text import spans
from reorder_tf.text.chunks import PAUSE, stride_and_reach
from reorder_tf.text.rules import SPAN_KINDS, Rewrites, TextRules

matches = tf.strings.regex_full_match


class GraphSplitter(tf.Module):
    """All tensors are flat lists of strings. `patterns` are spans of the user's own, which come first."""

    def __init__(self, rules: TextRules, patterns: Sequence[str] = ()) -> None:
        super().__init__()
        self.rules = rules
        self.span = "|".join(f"(?:{pattern})" for pattern in (*patterns, rules.span))
        self._normalize = Normalizer()

    def clean(self, masked: tf.Tensor) -> tf.Tensor:
        return rewrite(self._normalize(masked, "NFC"), self.rules.clean)

    def words(self, masked: tf.Tensor, whole: str = "") -> tuple[tf.Tensor, tf.Tensor]:
        """The words of all texts, and the text that each is from. No word crosses the edge of a `whole`."""
        cleaned = " " + self.clean(masked)
        if whole:
            cleaned = tf.strings.regex_replace(cleaned, f" ?(?:{whole})", "\n\\0\n")
        words, owner, _ = flat.split(
            tf.strings.regex_replace(cleaned, f"\n| ?(?:{self.rules.word})", "\\0\n"), "\n"
        )
        real = flat.places_of((words != "") & (words != " "))
        return tf.gather(words, real), tf.gather(owner, real)

    def normalized(self, words: tf.Tensor) -> tf.Tensor:
        lowered = tf.strings.lower(rewrite(self._normalize(words, "NFKC"), self.rules.lower), "utf-8")
        return rewrite(lowered, self.rules.fold)


def rewrite(text: tf.Tensor, rewrites: Rewrites) -> tf.Tensor:
    for pattern, replacement in rewrites:
        text = tf.strings.regex_replace(text, pattern, replacement.replace(r"\g<0>", r"\0"))
    return text


def around(texts: tf.Tensor, pattern: str) -> tuple[flat.Split, tf.Tensor]:
    """Cuts `texts` before and after each match, and tells which parts are matches."""
    cut = flat.split(tf.strings.regex_replace(texts, pattern, flat.APART + b"\\0" + flat.APART), flat.APART)
    return cut, cut.place % 2 == 1


def masked(texts: tf.Tensor, pattern: str) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """`texts` with a mark for each span, all the spans in their order, and the text that each is from."""
    cut, is_span = around(texts, pattern)
    places = flat.places_of(is_span)
    found, marks = tf.gather(cut.parts, places), spans.VALUE
    for kind, mark in reversed(SPAN_KINDS):
        marks = tf.where(matches(found, kind), mark, marks)
    parts = tf.tensor_scatter_nd_update(cut.parts, places[:, None], marks)
    return flat.join(parts, cut.owner, tf.size(texts)), found, tf.gather(cut.owner, places)


def filled(texts: tf.Tensor, found: tf.Tensor) -> tf.Tensor:
    """Undoes `masked`: the marks of all `texts`, in their order, give way to `found`."""
    cut, is_mark = around(texts, spans.SPAN_MARK)
    parts = tf.tensor_scatter_nd_update(cut.parts, flat.places_of(is_mark)[:, None], found)
    return flat.join(parts, cut.owner, tf.size(texts))


def bare(words: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_replace(words, "^ ", "")


def chunks(tokens: tf.RaggedTensor, limit: int) -> tf.RaggedTensor:
    """The same values in more rows, of at most `limit` each. No row may be empty."""
    stride, reach = stride_and_reach(limit)
    starts, limits = tokens.row_starts(), tokens.row_limits()
    due = tf.ragged.range(
        tf.where(limits - starts > limit, tf.minimum(starts + stride, limits), limits), limits, stride
    ).values
    window = due[:, None] - tf.range(reach, dtype=due.dtype)
    pauses = matches(tf.gather(tokens.values, window - 1), PAUSE)
    cuts = due - tf.argmax(tf.cast(pauses, tf.int32), 1, due.dtype)
    starts = tf.sort(tf.concat([starts, cuts], 0))
    return tf.RaggedTensor.from_row_starts(tokens.values, starts, validate=False)


def row_table(keys: Sequence[str]) -> tf.lookup.StaticHashTable:
    """Maps `keys[n]` to n + 1, and anything else to 0."""
    # A table cannot be empty, and no key holds a line feed.
    return tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer(["\n", *keys], tf.range(len(keys) + 1, dtype=tf.int64)), 0
    )
