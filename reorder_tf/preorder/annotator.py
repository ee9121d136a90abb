"""Turns words into the ids that BTG features are made of."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from reorder_tf.preorder.classes import induce_classes
from reorder_tf.preorder.features import LAYERS, MAX_WORDS, TAG
from reorder_tf.preorder.tagger import Tagger
from reorder_tf.runtime import migrations
from reorder_tf.text.rules import CACHED_WORDS, Splitter, TextRules
from reorder_tf.text.sentences import chunks

UNKNOWN_ROW = 0
COARSE_CLASSES, FINE_CLASSES = 24, 100
_MAX_VOCABULARY = 50_000


class WordIds:
    """Row n + 1 holds the ids of `tokens[n]`, one for each layer. Id 0 is kept for the sentence edge."""

    def __init__(self, tokens: Sequence[str], rows: np.ndarray) -> None:
        if rows.shape != (len(tokens) + 1, len(LAYERS)) or rows.dtype != np.int32:
            raise ValueError("the words and their rows do not match")
        self.tokens = list(tokens)
        self.rows = rows
        self.row_of = {token: row for row, token in enumerate(tokens, 1)}

    @property
    def repeated(self) -> set[str]:
        """The tokens that training showed more than once."""
        return {token for token, row in self.row_of.items() if self.rows[row, 0] != self.rows[UNKNOWN_ROW, 0]}

    @classmethod
    def induce(
        cls, sentences: Sequence[Sequence[str]], classes: Mapping[str, str] | None = None
    ) -> "WordIds":
        """Learns ids from normalised tokens. Words seen once share an id, which unknown words get too."""
        # Without sorting, equally rare words would be numbered as they stand in their sentences: a leak.
        counts = Counter(sorted(token for sentence in sentences for token in sentence))
        common = [token for token, count in counts.most_common(_MAX_VOCABULARY) if count > 1]
        ids = {token: number for number, token in enumerate(common, 2)}
        text = np.array([0, *(id_ for row in sentences for id_ in (*(ids.get(word, 1) for word in row), 0))])
        size = len(common) + 2
        tokens = list(dict.fromkeys([*common, *(classes or ())]))
        words = np.array([1, *(ids.get(token, 1) for token in tokens)])
        if classes:
            numbers = {name: number for number, name in enumerate(sorted(set(classes.values())), 2)}
            fine = np.array([1, *(numbers.get(classes.get(token, ""), 1) for token in tokens)])
        else:
            fine = induce_classes(text, size, FINE_CLASSES)[words]
        coarse = induce_classes(text, size, COARSE_CLASSES)[words]
        return cls(tokens, np.stack([words, coarse, fine], axis=1).astype(np.int32))


class Annotator:
    """Gives each word three ids: one for the word, one for its tag or coarse class, and one for its class."""

    def __init__(self, rules: TextRules, word_ids: WordIds, tagger: Tagger | None = None) -> None:
        self.splitter = Splitter(rules)
        self.word_ids = word_ids
        self.tagger = tagger
        normalize = self.splitter.normalize
        self._row = lru_cache(CACHED_WORDS)(lambda word: word_ids.row_of.get(normalize(word), UNKNOWN_ROW))

    def ids(self, words: Sequence[str]) -> np.ndarray:
        """The ids of a sentence's words, as [word, layer]."""
        ids = self.word_ids.rows.take(list(map(self._row, words)), axis=0)
        if self.tagger:
            ids[:, TAG] = 1 + self.tagger.tag_ids(words)
        return ids

    def chunks(self, words: Sequence[str]) -> list[range]:
        """Cuts a sentence into ranges of words that are short enough to parse."""
        short = len(words) <= MAX_WORDS
        return [range(len(words))] if short else chunks(self.splitter.normalized(words), MAX_WORDS)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        header = {"rules": self.splitter.rules.model_dump(), "keys": self.word_ids.tokens}
        arrays = {"lexicon": self.word_ids.rows}
        if self.tagger:
            header["tagger"], arrays["tagger"] = self.tagger.header(), self.tagger.weights
        return header, arrays

    @classmethod
    def from_stored(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Annotator":
        rules = TextRules.model_validate(migrations.text_rules(header["rules"]))
        tagger = Tagger(rules, weights=arrays["tagger"], **header["tagger"]) if "tagger" in header else None
        return cls(rules, WordIds(header["keys"], arrays["lexicon"]), tagger)
