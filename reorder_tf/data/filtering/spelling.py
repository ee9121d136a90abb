"""Tells another language by its spelling. No list of languages is needed, so the smallest is served too."""

from collections import Counter
from collections.abc import Sequence
from zlib import crc32

import numpy as np

_ORDER, _SMOOTHING, _FOLDS = 4, 4.0, 4
_ROUNDS, _TRIMMED, _DOUBTFUL = 3, 0.15, 2.0
_STRANGE_IF_FOREIGN, _LEAST_STRANGE = 0.6, 0.03  # Shares of the words.
_STRANGE_GAIN = 0.2  # Of the usual one.
_MISPLACED = 2  # A word that the other side uses so many times as often belongs there.


def foreignness(sentences: Sequence[Sequence[str]], others: Sequence[Sequence[str]]) -> np.ndarray:
    """For each sentence's words, the log likelihood ratio: another language, against the side's own.

    `others` are the sentences of the other side.
    """
    ids: dict[str, int] = {}
    words = np.array([ids.setdefault(word, len(ids)) for own in sentences for word in own], int)
    if not ids:
        return np.zeros(len(sentences))
    sizes = np.array(list(map(len, sentences)))
    owners = np.repeat(np.arange(len(sentences)), sizes)
    folds = np.array([crc32(" ".join(own).encode()) % _FOLDS for own in sentences])[owners]
    elsewhere = Counter(word for own in others for word in own)
    is_misplaced = (np.array([elsewhere[word] for word in ids]) > _MISPLACED * np.bincount(words))[words]
    spelling, teaches = _Spelling(list(ids)), np.ones(len(sentences), bool)
    for rounds_left in reversed(range(_ROUNDS)):
        counts = (np.bincount(words, teaches[owners] & (folds != fold), len(ids)) for fold in range(_FOLDS))
        gains = np.stack(list(map(spelling.gains, counts)))[folds, words]
        is_strange = is_misplaced | (gains < _STRANGE_GAIN * np.median(gains))
        strange = np.bincount(owners, is_strange, len(sentences))
        usual = np.clip(
            strange[teaches].sum() / max(sizes[teaches].sum(), 1), _LEAST_STRANGE, _STRANGE_IF_FOREIGN
        )
        ratios = strange * np.log(_STRANGE_IF_FOREIGN / usual)
        ratios += (sizes - strange) * np.log((1 - _STRANGE_IF_FOREIGN) / (1 - usual))
        # Foreign sentences vouch for each other, so at first all the least familiar ones are set aside.
        means = np.bincount(owners, gains, len(sentences)) / np.maximum(sizes, 1)
        teaches = means >= np.quantile(means[sizes > 0], _TRIMMED) if rounds_left > 1 else ratios <= _DOUBTFUL
    # Another subject has many strange words too, but they are not most of a sentence.
    return np.where(2 * strange > sizes, ratios, np.minimum(ratios, 0))


class _Spelling:
    """An n-gram model of the characters of these words."""

    def __init__(self, words: Sequence[str]) -> None:
        self._lengths = np.array([len(word) + 1 for word in words])
        self._owners = np.repeat(np.arange(len(words)), self._lengths)
        characters = np.unique(list(" ".join([*words, ""])), return_inverse=True)[1]
        is_first = np.roll(characters == characters[-1], 1)
        # For each order, the number of the n-gram that ends at each character, and that of its context.
        self._grams, self._contexts = [characters], [np.zeros_like(characters)]
        for _ in range(1, _ORDER):
            context = np.where(is_first, 0, np.roll(self._grams[-1], 1) + 1)
            self._contexts.append(context)
            self._grams.append(np.unique(context * len(characters) + characters, return_inverse=True)[1])

    def gains(self, counts: np.ndarray) -> np.ndarray:
        """For each word, how much better than by chance the counted words foretell a character of it."""
        weights = np.log1p(counts)[self._owners]
        roots = np.sqrt(np.bincount(self._grams[0], weights) + 1)
        chance = probabilities = (roots / roots.sum())[self._grams[0]]
        for grams, contexts in zip(self._grams, self._contexts, strict=True):
            seen, total = (np.bincount(own, weights)[own] for own in (grams, contexts))
            probabilities = (seen + _SMOOTHING * probabilities) / (total + _SMOOTHING)
        return np.bincount(self._owners, np.log(probabilities / chance)) / self._lengths
