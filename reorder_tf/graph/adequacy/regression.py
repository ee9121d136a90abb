"""Chooses the features of a translation that show each label of its source, and learns their weights.

A label is a word, a part of a word, or negation. A feature is a run of characters, or a piece.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

_LEAST_TOGETHER = 2  # Sentences. What one sentence alone holds is never learnt.
_ROUNDS, _SMOOTHING = 4, 2.0
_LEAST_CREDIT = 0.1  # Of the sentences that hold both.
_DECAY, _STEPS, _LONGEST_STEP = 0.5, 16, 2.0  # Of the regression.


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
        holding, count = holders[of_feature[feature] : of_feature[feature + 1]], 0
        for sentence in holding:
            for label in labels[of_sentence[sentence] : of_sentence[sentence + 1]]:
                together[label] += 1
                credits[label] += 1
                if together[label] == 1:
                    met[count], count = label, count + 1
        uncaused = float(len(holding))
        for _ in range(_ROUNDS):
            for label in met[:count]:
                chances[label], credits[label] = (
                    (together[label] >= _LEAST_TOGETHER) * credits[label] / (uses[label] + _SMOOTHING),
                    0,
                )
            by_chance, uncaused = uncaused / len(of_sentence), 0.0
            for sentence in holding:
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


def regressed(labelled: Lists, features: Lists, chosen: Lists) -> tuple[np.ndarray, np.ndarray]:
    """A logistic regression for each label: a weight of 0 or more for each `chosen` feature, and a bias."""
    holders = features.inverted(features.values.max(initial=0) + 1)
    return _regressed(*labelled, *holders, *chosen, len(features.splits) - 1)


@njit(cache=True)
def _regressed(
    sentences: np.ndarray,
    of_label: np.ndarray,
    holders: np.ndarray,
    of_feature: np.ndarray,
    chosen: np.ndarray,
    splits: np.ndarray,
    total: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Newton's steps, each shared out among a sentence's features, since overlapping n-grams say the same."""
    weights, biases = np.zeros(len(chosen), np.float32), np.zeros(len(splits) - 1, np.float32)
    truth, held, sums = np.zeros(total), np.zeros(total), np.zeros(total)
    errors, slopes, touched = np.zeros(total), np.zeros(total), np.zeros(total, np.int32)
    for label in range(len(biases)):
        positives, count = sentences[of_label[label] : of_label[label + 1]], 0
        for sentence in positives:
            truth[sentence] = 1
        for feature in chosen[splits[label] : splits[label + 1]]:
            for sentence in holders[of_feature[feature] : of_feature[feature + 1]]:
                held[sentence] += 1
                if held[sentence] == 1:
                    touched[count], count = sentence, count + 1
        bias = np.log(len(positives) / (total - len(positives) + 1))
        for _ in range(_STEPS):
            for sentence in touched[:count]:
                chance = 1 / (1 + np.exp(-bias - sums[sentence]))
                errors[sentence] = truth[sentence] - chance
                slopes[sentence] = held[sentence] * max(
                    chance * (1 - chance), abs(errors[sentence]) / _LONGEST_STEP
                )
            for at in range(splits[label], splits[label + 1]):
                gradient, slope = -_DECAY * weights[at], _DECAY
                holding = holders[of_feature[chosen[at]] : of_feature[chosen[at] + 1]]
                for sentence in holding:
                    gradient, slope = gradient + errors[sentence], slope + float(slopes[sentence])
                step = max(gradient / slope, -weights[at])
                weights[at] += step
                for sentence in holding:
                    sums[sentence] += step
            # The bias is right where the chance that is missed equals the chance that is unfounded.
            missed = 0.0
            for sentence in positives:
                missed += 1 / (1 + np.exp(bias + sums[sentence]))
            unfounded = (total - count) / (1 + np.exp(-bias))
            for sentence in touched[:count]:
                unfounded += (1 - truth[sentence]) / (1 + np.exp(-bias - sums[sentence]))
            bias += np.log((missed + 0.1) / (unfounded + 0.1)) / 2
        biases[label] = bias
        truth[:], held[:], sums[:] = 0, 0, 0
    return weights, biases
