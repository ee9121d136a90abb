"""Targets that repeat their source. In German that is right for `Status`, and wrong for a whole sentence."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from reorder_tf.data.filtering.odds import is_likely

Words = Sequence[str]
_STEM = 4
_COPYING = 0.3  # A corpus that keeps this share of its words, as one of two dialects does, may keep them all.


def untranslated(sources: Sequence[Words], targets: Sequence[Words]) -> np.ndarray:
    """Which pairs copy words that the other pairs translate."""
    uses, kept, borrowed = Counter[str](), Counter[str](), set[str]()
    for source, target in zip(sources, targets, strict=True):
        if source != target:
            uses.update({*source})
            kept.update({*source} & {*target})
            stems = {word[:_STEM] for word in target}
            borrowed.update(word for word in source if word[:_STEM] in stems)
    if kept.total() >= _COPYING * uses.total():
        return np.zeros(len(sources), bool)
    # A list of words keeps none outside its copies, but its loanwords show that it may.
    rare = [word in borrowed for word, count in uses.items() if count == 1]
    usual = (sum(rare) + 1) / (len(rare) + 2)

    def surprise(words: Words) -> float:
        # All unknown words count as one, since they may be one name.
        distinct = sorted({word if word in uses else "" for word in words})
        return -np.log([(kept[word] + usual) / (uses[word] + 1) for word in distinct]).sum()

    pairs = zip(sources, targets, strict=True)
    return is_likely(np.array([surprise(own) if own and own == other else -np.inf for own, other in pairs]))
