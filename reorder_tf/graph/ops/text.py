"""Runs text rules in the graph, as text/rules.py does in Python. Only the graph parses markup."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from reorder_tf.decoding.control_flow import take, when
from reorder_tf.graph.ops import casing, flat
from reorder_tf.graph.ops.normalizing import Normalizer
from reorder_tf.text import markup, spans
from reorder_tf.text.rule_table import with_todays_spans
from reorder_tf.text.rules import SPAN_KINDS, Rewrites, TextRules
from reorder_tf.text.sentences import PAUSE, WORD, stride_and_reach

matches = tf.strings.regex_full_match
Cutter = Callable[[tf.Tensor], tf.Tensor]  # Puts a line feed wherever a word must end.


class GraphSplitter(tf.Module):
    """Cuts text into words. All tensors are flat lists of strings.

    `patterns` are the user's, and win over our spans.
    """

    def __init__(self, rules: TextRules, patterns: Sequence[str] = ()) -> None:
        super().__init__()
        self.rules = with_todays_spans(rules)
        self.span = "|".join(f"(?:{pattern})" for pattern in (*patterns, self.rules.span))
        self._protected = "|".join(f"(?:{pattern})" for pattern in patterns)
        self._normalize = Normalizer()

    def parsed(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """`texts` with a mark for each span and each piece of markup, and all of those in their order."""
        if self.rules.is_pretokenized:
            return masked(texts, self.span)[:2]
        # No rule may see a mark that the input holds, nor take apart what the user protects.
        cut, is_span = around(texts, self.span if self._protected else spans.RESERVED_CHARACTER)
        if self._protected:
            is_span &= matches(cut.parts, f"{self._protected}|(?s:.*){spans.RESERVED_CHARACTER}(?s:.*)")
        places = flat.places_of(is_span)
        found = tf.gather(cut.parts, places)
        marks = tf.where(matches(found, spans.RESERVED_CHARACTER + "(?s:.*)"), spans.VALUE, _marks(found))
        texts, found = _parsed(_replaced(cut, places, marks, texts), found, markup.BEFORE_SPANS)
        texts, outer, _ = masked(texts, self.span)
        return _parsed(texts, filled(outer, found), markup.after_spans(self.rules.letters))

    def clean(self, masked: tf.Tensor) -> tf.Tensor:
        return rewrite(self._normalize(masked, "NFC"), self.rules.clean)

    def words(self, masked: tf.Tensor, cut: Cutter | None = None) -> tuple[tf.Tensor, tf.Tensor]:
        """The words of all texts, and the text that each is from."""
        cleaned = " " + self.clean(masked)
        if cut:
            cleaned = cut(cleaned)
        words, owner, _ = flat.split(
            tf.strings.regex_replace(cleaned, f"\n| ?(?:{self.rules.word})", "\\0\n"), "\n"
        )
        real = flat.places_of((words != "") & (words != " "))
        return tf.gather(words, real), tf.gather(owner, real)

    def normalized(self, words: tf.Tensor) -> tf.Tensor:
        lowered = casing.lower(rewrite(self._normalize(words, "NFKC"), self.rules.lower))
        return rewrite(lowered, self.rules.fold)


def rewrite(text: tf.Tensor, rewrites: Rewrites) -> tf.Tensor:
    for pattern, replacement in rewrites:
        text = tf.strings.regex_replace(text, pattern, replacement.replace(r"\g<0>", r"\0"))
    return text


def in_capitals(texts: tf.Tensor, rules: TextRules) -> tf.Tensor:
    """`casing.upper`, with the exceptions of a language such as Turkish."""
    return casing.upper(rewrite(texts, rules.upper))


def around(texts: tf.Tensor, pattern: str) -> tuple[flat.Split, tf.Tensor]:
    """Cuts `texts` before and after each match, and tells which parts are matches."""
    cut = flat.split(tf.strings.regex_replace(texts, pattern, flat.APART + b"\\0" + flat.APART), flat.APART)
    return cut, cut.place % 2 == 1


def masked(texts: tf.Tensor, pattern: str) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """`texts` with a mark for each span, all the spans in their order, and the text that each is from."""
    cut, is_span = around(texts, pattern)
    places = flat.places_of(is_span & ~matches(cut.parts, spans.PROSE))
    found = tf.gather(cut.parts, places)
    return _replaced(cut, places, _marks(found), texts), found, tf.gather(cut.owner, places)


def filled(texts: tf.Tensor, found: tf.Tensor) -> tf.Tensor:
    """Undoes `masked`: the marks of all `texts`, in their order, give way to `found`."""
    cut, is_mark = around(texts, spans.SPAN_MARK)
    return _replaced(cut, flat.places_of(is_mark), found, texts)


def _parsed(texts: tf.Tensor, found: tf.Tensor, rules: Sequence[markup.Rule]) -> tuple[tf.Tensor, tf.Tensor]:
    any_rule = "|".join(f"(?:{pattern})" for pattern in dict.fromkeys(rule[0] for rule in rules))
    return when(
        matches(texts, f"(?s:.*)(?:{any_rule})(?s:.*)"), lambda: _applied(texts, found, rules), (texts, found)
    )


def _applied(texts: tf.Tensor, found: tf.Tensor, rules: Sequence[markup.Rule]) -> tuple[tf.Tensor, tf.Tensor]:
    for pattern, marks in rules:
        groups = (
            f"{spans.BEGIN}{mark}\\{group}{spans.END}" if mark else f"\\{group}"
            for group, mark in enumerate(marks, 1)
        )
        delimited = rewrite(texts, ((pattern, "".join(groups)), (f"{spans.BEGIN}.{spans.END}", "")))
        cut, is_span = around(delimited, spans.DELIMITED)
        places = flat.places_of(is_span)
        outer = tf.gather(cut.parts, places)
        texts = _replaced(cut, places, first_mark(outer), texts)
        found = filled(tf.strings.regex_replace(outer, spans.DELIMITER, ""), found)
    return texts, found


def _marks(found: tf.Tensor) -> tf.Tensor:
    marks = spans.VALUE
    for kind, mark in reversed(SPAN_KINDS):
        marks = tf.where(matches(found, kind), mark, marks)
    return marks


def _replaced(cut: flat.Split, places: tf.Tensor, parts: tf.Tensor, texts: tf.Tensor) -> tf.Tensor:
    """Joins the `texts` that were `cut`, with other `parts` at some `places`."""
    return flat.join(
        tf.tensor_scatter_nd_update(cut.parts, places[:, None], parts), cut.owner, tf.size(texts)
    )


def first_mark(texts: tf.Tensor) -> tf.Tensor:
    """Or nothing, where a text has none."""
    return tf.strings.regex_replace(texts, f"(?s)^.*?({spans.SPAN_MARK}|$).*", r"\1")


def bare(words: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_replace(words, "^ ", "")


def chunks(tokens: tf.Tensor, splits: tf.Tensor, limit: tf.Tensor | int) -> tf.Tensor:
    """More `splits` of `tokens`, as text/sentences.py makes them. No part may be empty."""
    starts, sizes = splits[:-1], splits[1:] - splits[:-1]

    def cut() -> tf.Tensor:
        stride, reach = stride_and_reach(limit)
        counts = tf.where(sizes > limit, -(-sizes // stride), 1)
        number, owner = flat.ranges(tf.ones_like(counts), counts)
        start, size, count = take((starts, sizes, counts), owner)
        due = start + tf.cast(
            tf.cast(number, tf.int64) * tf.cast(size, tf.int64) // tf.cast(count, tf.int64), tf.int32
        )
        before, after = (tf.gather(tokens, due[:, None] - tf.range(reach) - back) for back in (1, 0))
        is_pause = matches(before, PAUSE) & ~matches(after, PAUSE)
        fitness = tf.where(is_pause, 2, tf.cast(matches(before, WORD) & matches(after, WORD), tf.int32))
        return tf.sort(tf.concat([splits, due - tf.argmax(fitness, 1, tf.int32)], 0))

    return when(sizes > limit, cut, splits)
