"""What the preorderer knows about each word."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from reorder_tf.preorder.classes import induce_classes

LAYERS = ("word", "tag", "class")
TAG = LAYERS.index("tag")
UNKNOWN_ROW = 0
COARSE_CLASSES, FINE_CLASSES = 24, 100
_MAX_WORDS = 50_000


class Lexicon:
    """Row n + 1 holds the ids of `tokens[n]`, one for each layer. Id 0 is kept for the sentence edge."""

    def __init__(self, tokens: Sequence[str], rows: np.ndarray) -> None:
        if rows.shape != (len(tokens) + 1, len(LAYERS)) or rows.dtype != np.int32:
            raise ValueError("the lexicon's words and rows do not match")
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
    ) -> "Lexicon":
        """Learns from normalised tokens. Words seen once are pooled, and so teach it about unknown words."""
        # Sorted, or the ids of equally frequent words would give their sentences away.
        counts = Counter(sorted(token for sentence in sentences for token in sentence))
        common = [token for token, count in counts.most_common(_MAX_WORDS) if count > 1]
        ids = {token: number for number, token in enumerate(common, 2)}
        text = np.array([0, *(id_ for own in sentences for id_ in (*(ids.get(word, 1) for word in own), 0))])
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
