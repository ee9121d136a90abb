"""Tells languages apart by their spelling. It needs no list of languages, so it serves the smallest too."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
import regex
from anyascii import anyascii

GRAM = 4  # Letters. The space at either edge of a word counts as one.
# In nine corpora, another subject kept at least 0.68 of the familiarity, and most other languages under 0.6.
_SAME_LANGUAGE = 0.62
_SHORTEST_TELLING, _FEWEST_TRANSLITERATED = 3, 5
_LATIN, _UNSTEADY = regex.compile(r"\p{Latin}"), regex.compile(r"(?<=[cksz])h|\B[jy]|['`]")
_VOWEL = regex.compile("[aeiouvwy]")

# These are for `foreignness`.
_SMOOTHING, _FOLDS = 4.0, 4
_ROUNDS, _TRIMMED, _DOUBTFUL = 3, 0.15, 2.0
_STRANGE_IF_FOREIGN, _LEAST_STRANGE = 0.6, 0.03  # Shares of a sentence's words.
_STRANGE_GAIN = 0.2  # A word is strange if the model gains less on it than this share of the usual gain.
_MISPLACED = 2  # A word that the other side uses this many times as often belongs there.


class Spelling(NamedTuple):
    """The runs of letters that a language's words hold."""

    grams: Container[str]
    shortest: int = GRAM

    @classmethod
    def of(cls, texts: Iterable[str], shortest: int = GRAM) -> Self:
        """Learns from words or whole lines. With little text, let the `shortest` runs be single letters."""
        return cls(frozenset(letter_grams(set(texts), shortest)), shortest)

    def familiar(self, texts: Iterable[str]) -> list[bool]:
        """For each run of letters in `texts`, whether the language has it."""
        return [gram in self.grams for gram in letter_grams(texts, self.shortest)]

    def familiarity(self, texts: Iterable[str]) -> float:
        """The share of those runs that the language has, from 0 to 1."""
        familiar = self.familiar(texts)
        return sum(familiar) / max(len(familiar), 1)

    def fits(self, texts: Iterable[str], held_out: Iterable[str]) -> bool:
        """Whether `texts` are in the language: nearly as familiar as text of it that was `held_out`."""
        return self.familiarity(texts) >= _SAME_LANGUAGE * self.familiarity(held_out)


def letter_grams(texts: Iterable[str], shortest: int = GRAM) -> Iterator[str]:
    """The runs of `shortest` to `GRAM` letters in each word, in lower case."""
    for word in (f" {word} " for text in texts for word in text.lower().split()):
        for size in range(shortest, GRAM + 1):
            grams = (word[at : at + size] for at in range(len(word) - size + 1))
            yield from (gram for gram in grams if gram != " ")


def misplacement(sides: Sequence[Sequence[Sequence[str]]]) -> np.ndarray:
    """[side, pair], in log odds: how much more a sentence is spelt like the other side than like its side."""
    ids: dict[str, int] = {}

    @cache
    def grams_of(word: str) -> list[int]:
        return [ids.setdefault(gram, len(ids)) for gram in letter_grams([word], _SHORTEST_TELLING)]

    held = [[np.array(list(set().union(*map(grams_of, words))), int) for words in side] for side in sides]
    counts = np.array([np.bincount(np.concatenate(side), minlength=len(ids)) for side in held])
    # A sentence does not count as evidence for itself.
    odds = np.log((counts[::-1] + 0.5) / (np.maximum(counts, 1) - 0.5))
    return np.array([[odds[side][grams].sum() / GRAM for grams in held[side]] for side in (0, 1)])


def common_spelling(sentences: Sequence[Sequence[str]]) -> Callable[[str], str] | None:
    """If some sentences are in Latin letters and others not, yet in one language: what spells all alike."""
    latin, others = by_script = list[str](), list[str]()
    for text in filter(None, map(" ".join, sentences)):
        (latin if 2 * len(_LATIN.findall(text)) > len(text) else others).append(text)
    few, many = sorted(by_script, key=len)
    if len(few) < _FEWEST_TRANSLITERATED:
        return None
    for respell in _romanized, _consonants:
        known, held_out = (list(map(respell, many[first::2])) for first in (0, 1))
        if Spelling.of(known).fits(map(respell, few), held_out):
            return respell
    return None


def _romanized(text: str) -> str:
    """In lower-case ASCII, without the letters in which romanisations differ most, as `š` and `sh` do."""
    return _UNSTEADY.sub("", anyascii(text).lower())


def _consonants(text: str) -> str:
    """For a script that leaves vowels unwritten, as Arabic and Devanagari do."""
    return _VOWEL.sub("", _romanized(text))


def foreignness(sentences: Sequence[Sequence[str]], others: Sequence[Sequence[str]]) -> np.ndarray:
    """For each sentence's words, the log likelihood ratio: another language, against that of the rest.

    `others` are the sentences of the other side. Each sentence is judged by the folds that lack it.
    """
    ids: dict[str, int] = {}
    words = np.array([ids.setdefault(word, len(ids)) for sentence in sentences for word in sentence], int)
    if not ids:
        return np.zeros(len(sentences))
    sizes = np.array(list(map(len, sentences)))
    owners = np.repeat(np.arange(len(sentences)), sizes)
    folds = np.array([crc32(" ".join(sentence).encode()) % _FOLDS for sentence in sentences])[owners]
    elsewhere = Counter(word for sentence in others for word in sentence)
    is_misplaced = (np.array([elsewhere[word] for word in ids]) > _MISPLACED * np.bincount(words))[words]
    spelling, teaches = _LetterModel(list(ids)), np.ones(len(sentences), bool)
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


class _LetterModel:
    """An n-gram model of the characters of these words."""

    def __init__(self, words: Sequence[str]) -> None:
        self._lengths = np.array([len(word) + 1 for word in words])
        self._owners = np.repeat(np.arange(len(words)), self._lengths)
        characters = np.unique(list(" ".join([*words, ""])), return_inverse=True)[1]
        is_first = np.roll(characters == characters[-1], 1)
        # For each order, the number of the n-gram that ends at each character, and that of its context.
        self._grams, self._contexts = [characters], [np.zeros_like(characters)]
        for _ in range(1, GRAM):
            context = np.where(is_first, 0, np.roll(self._grams[-1], 1) + 1)
            self._contexts.append(context)
            self._grams.append(np.unique(context * len(characters) + characters, return_inverse=True)[1])

    def gains(self, counts: np.ndarray) -> np.ndarray:
        """For each word, how much better than by chance the counted words predict its characters."""
        weights = np.log1p(counts)[self._owners]
        roots = np.sqrt(np.bincount(self._grams[0], weights) + 1)
        chance = probabilities = (roots / roots.sum())[self._grams[0]]
        for grams, contexts in zip(self._grams, self._contexts, strict=True):
            seen, total = (np.bincount(ids, weights)[ids] for ids in (grams, contexts))
            probabilities = (seen + _SMOOTHING * probabilities) / (total + _SMOOTHING)
        return np.bincount(self._owners, np.log(probabilities / chance)) / self._lengths
