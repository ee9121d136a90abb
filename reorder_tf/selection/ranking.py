"""Ranks sentences by their words and bigrams: frequent in the pool, and rare in the training text.

As in feature decay, an n-gram is worth less each time that a chosen sentence holds it.
"""

import heapq
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count, pairwise

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from reorder_tf.selection.pool import Pool

Gram = tuple[str, ...]
_WEIGHTS = {1: 1.0, 2: 0.5}  # By the n-gram's length.
_DISCOUNT = 0.8  # What the pool shows once will seldom come again.
_HALF_LEARNT = 2  # An n-gram with n uses counts as learnt to n / (n + this).
_OVERHEAD = 3  # Any sentence costs a translator this many words more than it has.
_FUZZY_MATCH = 0.7


def best_first(pool: Pool) -> Iterator[str]:
    """Yields the sentences that add most for their length first, and skips near repeats of earlier ones."""
    worth = _Worth(pool)
    earlier = _Earlier()

    def entry(number: int) -> tuple[float, int]:
        return -worth.of(number) / (len(pool.sentences[number].tokens) + _OVERHEAD), number

    # Worth only falls, so an entry that is still first when brought up to date is the best.
    queue = sorted(map(entry, range(len(pool.sentences))))
    while queue:
        if (best := entry(queue[0][1])) != queue[0]:
            heapq.heapreplace(queue, best)
        elif earlier.admits((sentence := pool.sentences[heapq.heappop(queue)[1]]).words):
            worth.learn(best[1])
            yield sentence.text


class _Worth:
    """What one more use of each n-gram would teach."""

    def __init__(self, pool: Pool) -> None:
        ids: dict[Gram, int] = defaultdict(count().__next__)
        self._held = [sorted({ids[gram] for gram in _grams(sentence.tokens)}) for sentence in pool.sentences]
        found = Counter(chain.from_iterable(self._held))
        # An export holds no counts of phrases, so a phrase is taken to be as rare as its rarest word.
        ratio = {gram[0]: pool.seen.uses(gram[0]) / found[id_] for gram, id_ in ids.items() if len(gram) == 1}
        self._uses = [found[id_] * min(map(ratio.__getitem__, gram)) for gram, id_ in ids.items()]
        self._demand = [_WEIGHTS[len(gram)] * (found[id_] - _DISCOUNT) for gram, id_ in ids.items()]
        self._worth = list(map(self._of_gram, ids.values()))

    def of(self, sentence: int) -> float:
        return sum(map(self._worth.__getitem__, self._held[sentence]))

    def learn(self, sentence: int) -> None:
        for gram in self._held[sentence]:
            self._uses[gram] += 1
            self._worth[gram] = self._of_gram(gram)

    def _of_gram(self, gram: int) -> float:
        uses = self._uses[gram] + _HALF_LEARNT
        return self._demand[gram] / (uses * (uses + 1))


def _grams(tokens: Sequence[str]) -> Iterator[Gram]:
    return filter(all, chain(zip(tokens), pairwise(tokens)))


class _Earlier:
    """The chosen sentences, with a character for each word, since strings are compared far faster."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = defaultdict(count().__next__)
        self._spelled: list[str] = []

    def admits(self, words: Sequence[str]) -> bool:
        """Adds a sentence, unless it is a fuzzy match of one that is here."""
        spelled = "".join(chr(self._ids[word] % sys.maxunicode) for word in words)
        scorer = Levenshtein.normalized_similarity
        if process.extractOne(spelled, self._spelled, scorer=scorer, score_cutoff=_FUZZY_MATCH):
            return False
        self._spelled.append(spelled)
        return True
