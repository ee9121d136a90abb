"""Makes up a source for a target sentence, with no network (after Zhou et al. 2019)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from reorder_tf.align.links import Links
from reorder_tf.records import WordLinks
from reorder_tf.text.rules import Splitter

Words = Sequence[str]
_LONGEST_PHRASE = 4


class Phrasebook:
    """The source words that each target word most often stands for, which may be none."""

    def __init__(self, pairs: Iterable[tuple[Words, Words, WordLinks]], target: Splitter) -> None:
        self._key = target.key
        counts: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for source, words, links in pairs:
            for word, phrase in zip(words, _phrases(source, len(words), links), strict=True):
                counts[self._key(word)][phrase] += len(phrase) <= _LONGEST_PHRASE
        self._phrases = {key: own.most_common(1)[0][0] for key, own in counts.items()}

    def source_of(self, target: Words, order: Sequence[int]) -> tuple[list[str], Links]:
        """Reads `target` in `order`. An unknown word stays as it is."""
        source: list[str] = []
        links: Links = []
        for place in order:
            for word in self._phrases.get(self._key(target[place]), (target[place],)):
                links.append((len(source), place))
                source.append(word)
        return source, links


def _phrases(source: Words, targets: int, links: WordLinks) -> Iterator[tuple[str, ...]]:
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
