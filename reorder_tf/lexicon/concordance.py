"""The corpus beside a translation: similar pairs, a word-by-word gloss, and the sentences that hold a word.

Every method takes the `side` that its text is in, so one concordance serves both directions.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from reorder_tf.lexicon.stems import stem_of
from reorder_tf.lexicon.word_table import SIDES, WordTable
from reorder_tf.limits import MAX_TERM_WORDS
from reorder_tf.text.rules import Splitter, bare

TextPair = tuple[str, str]
_SIMILAR, _USES, _SENSES = 3, 5, 3  # How many of each are given.
_CANDIDATES = 30  # The index proposes this many pairs, which are then compared closely.
_LEAST_SIMILARITY = 0.3
# Below these, most glosses were wrong on the Bribri and Cherokee dev sets.
_LEAST_SHARE, _LEAST_LINKS = 0.1, 2  # The uses of a word that a sense must account for.
_LEAST_LIKENESS = 85  # In percent, between a new word and the known word whose senses it borrows.
_LONGEST_TEXT = 1000  # Only this many characters of a text are looked up.


class _Word(NamedTuple):
    token: str
    start: int
    end: int


class PairIndex:
    """Finds pairs by the words of either side."""

    def __init__(self, pairs: Iterable[TextPair], splitters: Sequence[Splitter]) -> None:
        self.pairs, self.splitters = list(dict.fromkeys(pairs)), splitters
        self._rows: list[dict[str, array]] = []  # For each side and key, the pairs that have that key.
        self._lengths: list[np.ndarray] = []
        for side in SIDES:
            rows: dict[str, array] = defaultdict(lambda: array("i"))
            lengths = []
            for row, pair in enumerate(self.pairs):
                tokens = _tokens(pair[side], splitters[side])
                lengths.append(len(tokens))
                for key in _keys(tokens):
                    rows[key].append(row)
            self._rows.append(dict(rows))
            self._lengths.append(np.array(lengths, np.float32))

    def weight(self, key: str, side: int) -> float:
        """The inverse document frequency: a rare word says more about a sentence."""
        return log(1 + (1 + len(self.pairs)) / (1 + len(self._rows[side].get(key, ()))))

    def like(self, tokens: Sequence[str], side: int) -> list[TextPair]:
        """The pairs that share the most words and stems with `tokens`, for their length."""
        scores = np.zeros(len(self.pairs), np.float32)
        for key in _keys(tokens) & self._rows[side].keys():
            scores[self._rows[side][key]] += self.weight(key, side)
        rows = np.flatnonzero(scores)
        return self._best(rows, scores[rows] / (self._lengths[side][rows] + len(tokens)))

    def holding(self, token: str, side: int) -> list[TextPair]:
        """The shortest pairs that hold `token`."""
        rows = np.array(self._rows[side].get(token, ()), np.int32)
        return self._best(rows, -self._lengths[side][rows])

    def _best(self, rows: np.ndarray, scores: np.ndarray) -> list[TextPair]:
        return [self.pairs[row] for row in rows[np.argsort(-scores, kind="stable")[:_CANDIDATES]]]


class Concordance:
    """Corrections replace the corpus's pairs with the same source, and `terms` win over learnt glosses."""

    def __init__(
        self, corpus: PairIndex, table: WordTable, corrections: Sequence[TextPair], terms: Sequence[TextPair]
    ) -> None:
        self._corpus, self._table, self._splitters = corpus, table, corpus.splitters
        self._corrections = PairIndex(corrections, self._splitters)
        self._corrected = {source.strip() for source, _ in corrections}
        self._senses: list[dict[tuple[str, ...], list[str]]] = [{}, {}]
        for side in SIDES:
            for term in dict.fromkeys(terms):
                tokens = tuple(_tokens(term[side], self._splitters[side]))
                self._senses[side].setdefault(tokens, []).append(term[1 - side])

    def examples(self, text: str, side: int) -> dict[str, Any]:
        """What the page and `translate --json` show beside a sentence."""
        return {"similar": self.similar(text, side), "gloss": self.gloss(text, side)}

    def similar(self, text: str, side: int) -> list[dict[str, Any]]:
        """The pairs most like `text`, best first. Their words that `text` lacks are marked on both sides."""
        words = self._words(text[:_LONGEST_TEXT], side)
        tokens = [word.token for word in words]
        pairs = self._current(self._corrections.like(tokens, side), self._corpus.like(tokens, side))
        similarities = {pair: self._similarity(tokens, pair[side], side) for pair in pairs}
        examples = []
        for pair in sorted(pairs, key=lambda pair: -similarities[pair])[:_SIMILAR]:
            if similarities[pair] >= _LEAST_SIMILARITY:
                extra, lacking = _differences(self._words(pair[side], side), words)
                missing = [text[word.start : word.end] for word in lacking]
                example = self._marked(pair, extra, side)
                examples.append({**example, "missing": missing, "similarity": round(similarities[pair], 2)})
        return examples

    def uses(self, word: str, side: int) -> list[dict[str, Any]]:
        """Short pairs that hold `word`, or else a word spelt like it. It is marked on both sides."""
        tokens = _tokens(word[:_LONGEST_TEXT], self._splitters[side])
        token = max(tokens, key=len, default="")
        if not (pairs := self._holding(token, side)):
            pairs = self._holding(token := self._table.nearest(token, side) or "", side)
        return [
            self._marked(pair, [word for word in self._words(pair[side], side) if word.token == token], side)
            for pair in pairs[:_USES]
        ]

    def gloss(self, text: str, side: int) -> list[dict[str, Any]]:
        """Each word or term of `text`, with its `senses` and their `origin`: the dictionary or the corpus.

        If a word is new, the senses are those of the known word that is spelt most `like` it.
        Tags, placeholders and numbers are left out.
        """
        words, glosses = self._words(text[:_LONGEST_TEXT], side), []
        while words:
            tokens = tuple(word.token for word in words[:MAX_TERM_WORDS])
            sizes = [size for size in range(1, len(tokens) + 1) if tokens[:size] in self._senses[side]]
            if size := max(sizes, default=0):
                gloss = {"senses": self._senses[side][tokens[:size]][:_SENSES], "origin": "dictionary"}
            else:
                size, gloss = 1, self._learnt_gloss(tokens[0], side)
            written = text[words[0].start : words[size - 1].end]
            if gloss["senses"] or not self._splitters[side].is_copied(written):
                glosses.append({"word": written, **gloss})
            del words[:size]
        return glosses

    def _learnt_gloss(self, token: str, side: int) -> dict[str, Any]:
        if senses := self._likely_senses(token, side):
            return {"senses": senses, "origin": "corpus"}
        # A common word without senses, such as an article, is no form of another word.
        known = self._table.nearest(token, side) if token not in self._table.uses[side] else None
        if (
            known
            and fuzz.ratio(known, token) >= _LEAST_LIKENESS
            and (senses := self._likely_senses(known, side))
        ):
            return {"senses": senses, "origin": "corpus", "like": self._table.written[side][known]}
        return {"senses": [], "origin": ""}

    def _likely_senses(self, token: str, side: int) -> list[str]:
        if not (glosses := self._table.glosses(token, side)[:_SENSES]):
            return []
        least = max(_LEAST_SHARE, (_LEAST_LINKS - 0.5) / self._table.uses[side][token], glosses[0].share / 3)
        return [gloss.word for gloss in glosses if gloss.share >= least]

    def _holding(self, token: str, side: int) -> list[TextPair]:
        return self._current(self._corrections.holding(token, side), self._corpus.holding(token, side))

    def _current(self, corrections: list[TextPair], pairs: list[TextPair]) -> list[TextPair]:
        return [*corrections, *(pair for pair in pairs if pair[0].strip() not in self._corrected)]

    def _similarity(self, tokens: Sequence[str], text: str, side: int) -> float:
        """From 0 to 1: the share of words and stems in common, and of letters in the same order."""
        others = _tokens(text, self._splitters[side])
        ours, theirs = _keys(tokens), _keys(others)

        def weight(keys: set[str]) -> float:
            return sum(self._corpus.weight(key, side) for key in keys)

        shared = 2 * weight(ours & theirs) / (weight(ours) + weight(theirs))
        return (2 * shared + fuzz.ratio(" ".join(tokens), " ".join(others)) / 100) / 3

    def _marked(self, pair: TextPair, words: Sequence[_Word], side: int) -> dict[str, Any]:
        """Marks these `words` of one side, and the words of the other side that translate them."""
        senses = [gloss.word for word in words for gloss in self._table.glosses(word.token, side)[:_SENSES]]
        tokens = set(self._splitters[1 - side].normalized(senses))
        translated = [word for word in self._words(pair[1 - side], 1 - side) if word.token in tokens]
        return {
            "source": pair[side],
            "target": pair[1 - side],
            "source_marks": [[word.start, word.end] for word in words],
            "target_marks": [[word.start, word.end] for word in translated],
        }

    def _words(self, text: str, side: int) -> list[_Word]:
        return list(_located(text, self._splitters[side]))


def _is_word(word: str) -> bool:
    return any(map(str.isalnum, word))


def _tokens(text: str, splitter: Splitter) -> list[str]:
    return splitter.normalized(filter(_is_word, splitter.words(text)))


def _keys(tokens: Sequence[str]) -> set[str]:
    """A stem has a key of its own, so another form of a word is half a match."""
    return {*tokens, *(f"{stem_of(token)}\0" for token in tokens)}


def _located(text: str, splitter: Splitter) -> Iterator[_Word]:
    """Cleaning may have changed a word's spelling, so its place is found by comparing the two texts."""
    words = splitter.words(text)
    cleaned, places = "".join(words), []
    for block in Indel.opcodes(cleaned, text):
        is_equal = block.tag == "equal"
        places += [block.dest_start + at * is_equal for at in range(block.src_end - block.src_start)]
    places.append(len(text))
    end = 0
    for word in words:
        end += len(word)
        if _is_word(word):
            yield _Word(splitter.normalize(word), places[end - len(bare(word))], places[end])


def _differences(one: Sequence[_Word], other: Sequence[_Word]) -> tuple[list[_Word], list[_Word]]:
    """The words of each that the other lacks."""
    tokens = {word.token for word in one} & {word.token for word in other}
    return [word for word in one if word.token not in tokens], [w for w in other if w.token not in tokens]
