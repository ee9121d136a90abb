"""Turns words into the ids that BTG features are made of."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from reorder_tf.preorder.features import MAX_WORDS
from reorder_tf.preorder.lexicon import TAG, UNKNOWN_ROW, Lexicon
from reorder_tf.preorder.tagger import Tagger
from reorder_tf.runtime import migrations
from reorder_tf.text.chunks import chunks
from reorder_tf.text.rules import CACHED_WORDS, Splitter, TextRules


class Annotator:
    """Gives each word its ids: the word's own, its tag's (or coarse class's) and its class's."""

    def __init__(self, rules: TextRules, lexicon: Lexicon, tagger: Tagger | None = None) -> None:
        self.splitter = Splitter(rules)
        self.lexicon = lexicon
        self.tagger = tagger
        normalize = self.splitter.normalize
        self._row = lru_cache(CACHED_WORDS)(lambda word: lexicon.row_of.get(normalize(word), UNKNOWN_ROW))

    def ids(self, words: Sequence[str]) -> np.ndarray:
        ids = self.lexicon.rows.take(list(map(self._row, words)), axis=0)
        if self.tagger:
            ids[:, TAG] = 1 + self.tagger.tag_ids(words)
        return ids

    def chunks(self, words: Sequence[str]) -> list[range]:
        short = len(words) <= MAX_WORDS
        return [range(len(words))] if short else chunks(self.splitter.normalized(words), MAX_WORDS)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        header = {"rules": self.splitter.rules.model_dump(), "keys": self.lexicon.tokens}
        arrays = {"lexicon": self.lexicon.rows}
        if self.tagger:
            header["tagger"], arrays["tagger"] = self.tagger.header(), self.tagger.weights
        return header, arrays

    @classmethod
    def from_stored(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Annotator":
        rules = TextRules.model_validate(migrations.text_rules(header["rules"]))
        tagger = Tagger(rules, weights=arrays["tagger"], **header["tagger"]) if "tagger" in header else None
        return cls(rules, Lexicon(header["keys"], arrays["lexicon"]), tagger)
