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
    """Row n + 1 holds the ids of `keys[n]`, one for each layer. Id 0 is kept for the sentence edge."""

    def __init__(self, keys: Sequence[str], rows: np.ndarray) -> None:
        if rows.shape != (len(keys) + 1, len(LAYERS)) or rows.dtype != np.int32:
            raise ValueError("the lexicon's words and rows do not match")
        self.keys = list(keys)
        self.rows = rows
        self.row_of = {key: row for row, key in enumerate(keys, 1)}

    @classmethod
    def induce(
        cls, sentences: Sequence[Sequence[str]], classes: Mapping[str, str] | None = None
    ) -> "Lexicon":
        """Learns from sentences of keys. Words seen once are pooled, and so teach it about unknown words."""
        counts = Counter(key for sentence in sentences for key in sentence)
        common = [key for key, count in counts.most_common(_MAX_WORDS) if count > 1]
        ids = {key: number for number, key in enumerate(common, 2)}
        text = np.array([0, *(id_ for keys in sentences for id_ in (*(ids.get(key, 1) for key in keys), 0))])
        size = len(common) + 2
        keys = list(dict.fromkeys([*common, *(classes or ())]))
        words = np.array([1, *(ids.get(key, 1) for key in keys)])
        if classes:
            numbers = {name: number for number, name in enumerate(sorted(set(classes.values())), 2)}
            fine = np.array([1, *(numbers.get(classes.get(key, ""), 1) for key in keys)])
        else:
            fine = induce_classes(text, size, FINE_CLASSES)[words]
        coarse = induce_classes(text, size, COARSE_CLASSES)[words]
        return cls(keys, np.stack([words, coarse, fine], axis=1).astype(np.int32))
