"""Runs the markup rules in Python, for quick tests of them. A property test holds the graph to it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import re2
import regex

from reorder_tf.text import markup, spans
from reorder_tf.text.rule_table import rules_for, with_todays_spans
from reorder_tf.text.rules import Splitter, TextRules, filled, masked, rewriter
from reorder_tf.text.sentences import GAP

_compiled = cache(re2.compile)
_delimiter = regex.compile(spans.DELIMITER)


class MarkupSplitter(Splitter):
    def __init__(self, rules: TextRules) -> None:
        super().__init__(with_todays_spans(rules))

    def spans(self, text: str) -> list[str]:
        """All that a translation of `text` keeps byte for byte, in its order."""
        return self._masked(text)[1]

    def words_in_sentences(self, text: str) -> list[str]:
        """The words that the network is given: none from the gaps between sentences."""
        text, found = self._masked(text)
        segments = rewriter(self.rules.cuts)(text).split(spans.CUT)
        words = [(word, regex.fullmatch(GAP, part)) for part in segments for word in self._words(part)]
        written = filled((word for word, _ in words), found)
        return [word for word, (_, in_gap) in zip(written, words, strict=True) if not in_gap]

    def _masked(self, text: str) -> tuple[str, list[str]]:
        if self.rules.is_pretokenized:
            return super()._masked(text)
        reserved = _compiled(spans.RESERVED_CHARACTER)
        text, found = _parsed(
            reserved.sub(lambda _: spans.VALUE, text), reserved.findall(text), markup.BEFORE_SPANS
        )
        text, outer = masked(text, self._span)
        return _parsed(text, filled(outer, found), markup.after_spans(self.rules.letters))


def spans_in(text: str) -> list[str]:
    """The placeholders, tags, marks and other spans of `text`, in any language, in their order."""
    return _general().spans(text)


@cache
def _general() -> MarkupSplitter:
    return MarkupSplitter(rules_for())


def _parsed(text: str, found: list[str], rules: Sequence[markup.Rule]) -> tuple[str, list[str]]:
    for pattern, marks in rules:

        def delimit(match: Any, marks: Sequence[str] = marks) -> str:
            parts = zip(match.groups(), marks, strict=True)
            return "".join(
                spans.BEGIN + mark + part + spans.END if mark else part for part, mark in parts if part
            )

        text, outer = masked(_compiled(pattern).sub(delimit, text), _compiled(spans.DELIMITED))
        found = filled((_delimiter.sub("", span) for span in outer), found)
    return text, found
