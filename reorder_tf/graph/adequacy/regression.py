"""Many small logistic regressions: whether a sentence has a label, from the features of its translation."""

import numpy as np
from numba import njit

from reorder_tf.graph.adequacy.association import Lists

_DECAY, _STEPS, _LONGEST_STEP = 0.5, 16, 2.0


def regressed(labelled: Lists, features: Lists, chosen: Lists) -> tuple[np.ndarray, np.ndarray]:
    """A weight, of 0 or more, for each of the `chosen` values, and for each label a bias."""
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
        own, count = sentences[of_label[label] : of_label[label + 1]], 0
        for sentence in own:
            truth[sentence] = 1
        for feature in chosen[splits[label] : splits[label + 1]]:
            for sentence in holders[of_feature[feature] : of_feature[feature + 1]]:
                held[sentence] += 1
                if held[sentence] == 1:
                    touched[count], count = sentence, count + 1
        bias = np.log(len(own) / (total - len(own) + 1))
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
            for sentence in own:
                missed += 1 / (1 + np.exp(bias + sums[sentence]))
            unfounded = (total - count) / (1 + np.exp(-bias))
            for sentence in touched[:count]:
                unfounded += (1 - truth[sentence]) / (1 + np.exp(-bias - sums[sentence]))
            bias += np.log((missed + 0.1) / (unfounded + 0.1)) / 2
        biases[label] = bias
        truth[:], held[:], sums[:] = 0, 0, 0
    return weights, biases
