"""Makes up a source for a target sentence, with no network (after Zhou et al. 2019)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from reorder_tf.align.links import Links
from reorder_tf.data.records import WordLinks
from reorder_tf.text.rules import Splitter

Words = Sequence[str]
Phrase = tuple[str, ...]
Context = tuple[str | None, str, str | None]  # A word between its neighbours. None is any neighbour.
_LONGEST_PHRASE = 4
_VOTES = (1, 2, 2)  # Of the word alone, of it with the word before, and with the word after.
# Links are sparse and a word has many phrases, so having none would win a plain vote even for verbs.
_SILENT_SHARE = 0.6


class PhraseTable:
    """The source words that a target word stands for beside its neighbours, which may be none."""

    def __init__(self, pairs: Iterable[tuple[Words, Words, WordLinks]], target: Splitter) -> None:
        self._normalize = target.normalize
        self._voted = lru_cache(1 << 17)(self._vote)  # A common word has thousands of phrases to weigh.
        self._counts: dict[Context, Counter[Phrase]] = defaultdict(Counter)
        for source, words, links in pairs:
            for contexts, phrase in zip(
                self._contexts(words), _phrases(source, len(words), links), strict=True
            ):
                if len(phrase) <= _LONGEST_PHRASE:
                    for context in contexts:
                        self._counts[context][phrase] += 1

    def source_of(self, target: Words, order: Sequence[int]) -> tuple[list[str], Links]:
        """Reads `target` in `order`. An unknown word stays as it is."""
        contexts = self._contexts(target)
        source: list[str] = []
        links: Links = []
        for place in order:
            is_known = contexts[place][0] in self._counts
            for word in self._voted(contexts[place]) if is_known else (target[place],):
                links.append((len(source), place))
                source.append(word)
        return source, links

    def _contexts(self, words: Words) -> list[tuple[Context, ...]]:
        tokens = ["", *map(self._normalize, words), ""]
        return [
            ((None, token, None), (before, token, None), (None, token, after))
            for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        ]

    def _vote(self, contexts: tuple[Context, ...]) -> Phrase:
        votes: dict[Phrase, float] = defaultdict(float)
        for context, weight in zip(contexts, _VOTES, strict=True):
            counts = self._counts.get(context, Counter())
            share = weight / (counts.total() + 1)  # A context that is seldom seen says less.
            for phrase, count in counts.items():
                votes[phrase] += share * count
        everything = sum(votes.values())
        if votes.pop((), 0) > _SILENT_SHARE * everything:
            return ()
        return max(votes, key=votes.__getitem__)


def _phrases(source: Words, targets: int, links: WordLinks) -> Iterator[Phrase]:
    """One for each target word. A source word goes to its first link, or else with the word after it."""
    first = {link[0]: link[1] for link in sorted(map(tuple, links), reverse=True)}
    phrases: list[list[str]] = [[] for _ in range(targets)]
    waiting: list[str] = []
    for place, word in enumerate(source):
        waiting.append(word)
        if place in first:
            phrases[first[place]] += waiting
            waiting = []
    return map(tuple, phrases)
