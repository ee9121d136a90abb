"""Which features of a translation each label of its source accounts for."""

from typing import NamedTuple

import numpy as np
from numba import njit

_LEAST_TOGETHER = 2  # Sentences. What one sentence alone holds is never learnt.
_ROUNDS, _SMOOTHING = 4, 2.0
_LEAST_CREDIT = 0.1  # Of the sentences that hold both.


class Lists(NamedTuple):
    """List n is `values[splits[n] : splits[n + 1]]`."""

    values: np.ndarray
    splits: np.ndarray

    @classmethod
    def of(cls, owners: np.ndarray, values: np.ndarray, count: int) -> "Lists":
        """`count` sorted lists, in which no value comes twice."""
        both = np.sort(owners.astype(np.int64) << 32 | values)
        both = both[np.diff(both, prepend=-1) > 0]
        return cls((both & 0xFFFFFFFF).astype(np.int32), np.searchsorted(both >> 32, np.arange(count + 1)))

    @property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.splits) - 1), np.diff(self.splits))

    def inverted(self, count: int) -> "Lists":
        """The owners of each of `count` values."""
        return Lists.of(self.values, self.owners, count)


def associated(labelled: Lists, features: Lists, most: np.ndarray) -> Lists:
    """For each label, up to `most` [labels] features, the surest first.

    `labelled` lists the sentences of each label, and `features` the features of each sentence.
    """
    holders = features.inverted(features.values.max(initial=0) + 1)
    credits = _credits(*holders, *labelled.inverted(len(features.splits) - 1), np.diff(labelled.splits))
    label, feature, credit = np.array(credits, float).reshape(-1, 3).T
    order = np.lexsort((-credit, label))
    label, feature = label[order].astype(int), feature[order].astype(np.int32)
    kept = np.arange(len(label)) - np.searchsorted(label, label) < most[label]
    return Lists(feature[kept], np.searchsorted(label[kept], np.arange(len(most) + 1)))


@njit(cache=True)
def _credits(
    holders: np.ndarray, of_feature: np.ndarray, labels: np.ndarray, of_sentence: np.ndarray, uses: np.ndarray
) -> list[tuple[int, int, float]]:
    """Label, feature, and how often the one causes the other, by EM as in IBM model 1.

    So "not" gets no credit for the verbs that it often stands with, which would hide its loss.
    """
    found = []
    together, credits, chances = np.zeros(len(uses)), np.zeros(len(uses)), np.zeros(len(uses))
    met = np.zeros(len(uses), np.int64)
    for feature in range(len(of_feature) - 1):
        own, count = holders[of_feature[feature] : of_feature[feature + 1]], 0
        for sentence in own:
            for label in labels[of_sentence[sentence] : of_sentence[sentence + 1]]:
                together[label] += 1
                credits[label] += 1
                if together[label] == 1:
                    met[count], count = label, count + 1
        uncaused = float(len(own))
        for _ in range(_ROUNDS):
            for label in met[:count]:
                chances[label], credits[label] = (
                    (together[label] >= _LEAST_TOGETHER) * credits[label] / (uses[label] + _SMOOTHING),
                    0,
                )
            by_chance, uncaused = uncaused / len(of_sentence), 0.0
            for sentence in own:
                causes, whole = labels[of_sentence[sentence] : of_sentence[sentence + 1]], by_chance
                for label in causes:
                    whole += float(chances[label])
                for label in causes:
                    credits[label] += chances[label] / whole
                uncaused += by_chance / whole
        for label in met[:count]:
            if credits[label] > _LEAST_CREDIT * together[label]:
                found.append((label, feature, float(credits[label])))
            together[label], credits[label] = 0, 0
    return found
