"""Which word translates which, by IBM Model 1."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel
from rapidfuzz import fuzz, process

from reorder_tf.lexicon.stems import stem_of
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.rules import Splitter, bare

WordPair = tuple[Sequence[str], Sequence[str]]  # A sentence pair, as `Splitter.words` cuts each side.
IdPair = tuple[np.ndarray, np.ndarray]  # A sentence pair, with a number for each token.
SOURCE, TARGET = SIDES = 0, 1

_MOST_LINKS = 4_000_000  # Source words times target words, summed over the pairs. It bounds the memory.
_ITERATIONS = 4
_SMOOTHING = 1.5  # A token's counts are mixed with this many that say nothing.
_UNEXPLAINED = 0.3  # The share of a translation's tokens that come by chance.
_LEAST_AGREEMENT = 0.1  # The product of a link's probabilities in the two directions.
_LEAST_LIKENESS = 75  # In percent, between an unknown word and a known one that may be a form of it.


class Gloss(NamedTuple):
    """A translation of one word."""

    word: str  # As the corpus mostly writes it.
    share: float  # Of the glossed word's uses, those that are translated so.


class WordTable(BaseModel, frozen=True):
    """The words of both sides as normalised tokens, and how often each translates another."""

    uses: tuple[dict[str, int], dict[str, int]]
    written: tuple[dict[str, str], dict[str, str]]  # A token's usual spelling inside a sentence.
    links: list[tuple[str, str, int]]  # Source token, target token and count, the commonest first.

    @classmethod
    def learn(cls, pairs: Sequence[WordPair], splitters: Sequence[Splitter]) -> Self:
        """Signs, numbers and protected spans are left out."""
        words = [[_lettered(pair[side], splitters[side]) for pair in pairs] for side in SIDES]
        sources, targets = (list(map(splitters[side].normalized, words[side])) for side in SIDES)
        links = _linked([pair for pair in zip(sources, targets, strict=True) if all(pair)])
        return cls(
            uses=[Counter(token for tokens in side for token in tokens) for side in (sources, targets)],
            written=list(map(_usual_spellings, words, splitters)),
            links=[(*tokens, count) for tokens, count in links.most_common()],
        )

    def glosses(self, token: str, side: int = SOURCE) -> list[Gloss]:
        """The translations of a normalised token of `side`, the commonest first."""
        return self._glosses[side].get(token, [])

    def nearest(self, token: str, side: int = SOURCE) -> str | None:
        """The token itself if it has glosses, or else the one with glosses that is spelt most like it."""
        if token in self._glosses[side]:
            return token
        known = self._glosses[side].keys()
        found = process.extractOne(token, known, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS)
        return found[0] if found else None

    @cached_property
    def _glosses(self) -> tuple[dict[str, list[Gloss]], ...]:
        glosses: tuple[dict[str, list[Gloss]], ...] = {}, {}
        for source, target, count in self.links:
            for side, token, translation in (SOURCE, source, target), (TARGET, target, source):
                gloss = Gloss(self.written[1 - side][translation], count / self.uses[side][token])
                glosses[side].setdefault(token, []).append(gloss)
        return glosses


class ModelOne:
    """IBM Model 1 over every link that `pairs` allow. No sentence of theirs may be empty."""

    def __init__(self, pairs: Sequence[IdPair]) -> None:
        self.tokens = [np.concatenate(side) for side in zip(*pairs, strict=True)]
        self._lengths = np.array([(len(source), len(target)) for source, target in pairs], np.int32).T
        source_lengths, target_lengths = self._lengths
        # Each target token has a run of links, one to each source token of its pair.
        runs = np.repeat(source_lengths, target_lengths)
        first_sources = np.repeat(_starts(source_lengths), target_lengths)
        sources = np.arange(runs.sum(), dtype=np.int32) + np.repeat(first_sources - _starts(runs), runs)
        targets = np.repeat(np.arange(len(runs), dtype=np.int32), runs)
        self.ends = sources, targets  # [links] each: the place among that side's `tokens`.
        # The links between the same two tokens share a cell of the table.
        width = self.tokens[TARGET].max() + 1
        keys = self.tokens[SOURCE].astype(np.int64)[sources] * width + self.tokens[TARGET][targets]
        cells, self._cell_of_link = _distinct(keys)
        self._cells = np.divmod(cells, width)

    def link_probabilities(self, given: int) -> np.ndarray:
        """[links]: how likely it is that the link's token of the `given` side accounts for its other one."""
        return self._train(given, _chances(np.bincount(self.tokens[1 - given])))

    def lifts(self, source_counts: np.ndarray, target_counts: np.ndarray) -> np.ndarray:
        """[source tokens, target tokens]: how many times likelier than usual the one makes the other.

        The counts are each token's uses in the whole text, of which the pairs may be only a part.
        """
        chances = _chances(target_counts)
        table = np.tile(_SMOOTHING * chances, (len(source_counts), 1))
        table[self._cells] += np.bincount(self._cell_of_link, self._train(SOURCE, chances))
        table /= table.sum(1, keepdims=True)
        # Against what an average sentence predicts, so that a token which the pairs lack says nothing.
        table /= (source_counts / source_counts.sum()).astype(np.float32) @ table
        return table

    def _train(self, given: int, chances: np.ndarray) -> np.ndarray:
        """Runs EM, and returns the links' probabilities. `chances` are those of the other side's tokens."""
        predicted = 1 - given
        rows, prior, owners = self._cells[given], chances[self._cells[predicted]], self.ends[predicted]
        choices = np.repeat(self._lengths[given], self._lengths[predicted])
        by_chance = chances[self.tokens[predicted]] * choices * _UNEXPLAINED / (1 - _UNEXPLAINED)

        def expected(table: np.ndarray) -> np.ndarray:
            weights = table.astype(np.float32).take(self._cell_of_link)
            return weights / (np.bincount(owners, weights) + by_chance).astype(np.float32).take(owners)

        probabilities = expected(prior)
        for _ in range(_ITERATIONS - 1):
            counts = np.bincount(self._cell_of_link, probabilities)
            totals = np.bincount(rows, counts)[rows]
            probabilities = expected((counts + _SMOOTHING * prior) / (totals + _SMOOTHING))
        return probabilities


def _linked(pairs: Sequence[WordPair]) -> Counter[tuple[str, str]]:
    """Counts the pairs of tokens that are each other's best match. A stem pools the forms of a word."""
    size = sum(len(source) * len(target) for source, target in pairs)
    pairs = spread_sample(pairs, len(pairs), len(pairs) * _MOST_LINKS // max(size, _MOST_LINKS))
    if not pairs:
        return Counter()
    ids: dict[str, int] = {}

    def numbered(tokens: Sequence[str]) -> np.ndarray:
        return np.array([ids.setdefault(stem_of(token), len(ids)) for token in tokens], np.int32)

    model = ModelOne([(numbered(source), numbered(target)) for source, target in pairs])
    agreement = model.link_probabilities(SOURCE) * model.link_probabilities(TARGET)
    likely = np.flatnonzero(agreement >= _LEAST_AGREEMENT)
    likely = likely[np.argsort(-agreement[likely], kind="stable")]
    of_sources, of_targets = (np.unique(ends[likely], return_index=True)[1] for ends in model.ends)
    best = likely[np.intersect1d(of_sources, of_targets)]
    sources, targets = ([token for pair in pairs for token in pair[side]] for side in SIDES)
    places = zip(*(ends[best].tolist() for ends in model.ends), strict=True)
    return Counter((sources[i], targets[j]) for i, j in places)


def _lettered(words: Sequence[str], splitter: Splitter) -> list[str]:
    return [word for word in words if any(map(str.isalpha, word)) and not splitter.is_copied(word)]


def _usual_spellings(sentences: Sequence[Sequence[str]], splitter: Splitter) -> dict[str, str]:
    """A sentence's first word counts only where no other does, since its capital says nothing."""
    first = Counter(word for words in sentences for word in words[:1])
    later = Counter(word for words in sentences for word in words[1:])
    rarest_first = reversed([*later.most_common(), *first.most_common()])
    return {splitter.normalize(word): bare(word) for word, _ in rarest_first}


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and each key's place among them. Where they lie close, marking beats sorting."""
    if keys.max() > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.zeros(keys.max() + 1, bool)
    is_used[keys] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[keys]


def _chances(counts: np.ndarray) -> np.ndarray:
    return ((counts + 1) / (counts + 1).sum()).astype(np.float32)


def _starts(lengths: np.ndarray) -> np.ndarray:
    return np.cumsum(lengths, dtype=np.int32) - lengths
