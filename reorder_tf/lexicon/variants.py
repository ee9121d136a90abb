"""Finds words that a corpus seems to spell in two ways: they look alike, and are translated alike.

Look-alikes are grouped by the letters in which they differ. Where most of a group are translated alike,
those letters are interchangeable, and a rare word of the group needs little further proof.
But letters that change the translation in one way throughout the group are an affix, and are listed last.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from itertools import combinations
from math import log
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import Postfix, Prefix

from reorder_tf.lexicon.stems import stem_of
from reorder_tf.lexicon.word_table import SIDES, WordTable
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter

_RULES_SAMPLE = 20_000
_LAST = 1000  # More than any merit.
_MARKS = regex.compile(r"[\p{Lm}\P{L}]")  # Accents, apostrophes, hyphens and other signs.
_LETTER = regex.compile(r"\X")
_OF_MARKS, _DOUBLED = ("marks",), ("doubled",)  # Each is one kind of difference, whatever the letter.
_LARGEST_GROUP = 30  # So many words that differ in just one place are no spellings of one word.
_SENTENCES, _TRANSLATIONS = 60, 8  # Those of a word that are looked at.
_LINKED = 3  # A translation counts so many times as much if the word table has it.
_SHOWN, _LEAST_SHOWN = 3, 0.2  # The translations that are listed, and their weight against the best one's.
_FREE = 0.4  # The share of a word's sentences that have none of its usual translations.
_LEAST_LIFT = 3  # A translation is this many times commoner beside its word than elsewhere.
_USUAL_SHARE, _PRIOR_PAIRS = 0.1, 3  # Of the look-alikes of a group, those that are one word.
_FULL_EVIDENCE, _ITERATIONS = 20, 10
_AFFIX_SHARE, _AFFIX_DEVIATIONS = 0.08, 3  # How far a stem must lean to one form, in sentences and in proof.
_LEAST_INSIDE = 2  # Letters must alternate inside so many words, to count at a word's edge too.


class Variant(NamedTuple):
    """Two spellings of what seems to be one word, the commoner first."""

    side: int
    word: str
    variant: str
    counts: tuple[int, int]
    letters: tuple[str, str]  # What each has where they differ.
    translations: list[str]  # Those that they share. Rare words may show none.


class _LookAlike(NamedTuple):
    token: str
    rarer: str
    is_inside: bool  # Whether they differ inside. At a word's edge, a difference is more often an affix.
    evidence: float  # The log likelihood ratio of the rarer one's translations: one word, against two.


def find_variants(
    pairs: Sequence[tuple[str, str]], languages: Sequence[str] = ("", ""), pretokenized: bool = False
) -> list[Variant]:
    """Those of both sides, the likeliest first. The text is cut into words as for training."""
    sample = spread_sample(pairs, len(pairs), _RULES_SAMPLE)
    splitters = [
        Splitter(rules_for(languages[side], pretokenized, [pair[side] for pair in sample])) for side in SIDES
    ]
    source, target = (splitter.words for splitter in splitters)
    words = [(source(pair[0]), target(pair[1])) for pair in progress(pairs, "Reading", "pairs")]
    table = WordTable.learn(words, splitters)
    tokens = (tuple(frozenset(splitters[side].normalized(pair[side])) for side in SIDES) for pair in words)
    sentences = list(dict.fromkeys(tokens))
    rated = [
        found for side in SIDES for found in _rated_variants(table, _Meanings(table, sentences, side), side)
    ]
    return [variant for _, variant in sorted(rated, key=lambda found: (-found[0], -found[1].counts[1]))]


class _Meanings:
    """What the words of one `side` mean, by the stems in the translations of their sentences."""

    def __init__(self, table: WordTable, sentences: Sequence[Sequence[frozenset[str]]], side: int) -> None:
        self._table, self._side, self._written = table, side, table.written[1 - side]
        self._translations = [
            sorted(token for token in both[1 - side] if token in self._written) for both in sentences
        ]
        self._stems = [dict.fromkeys(map(stem_of, tokens)) for tokens in self._translations]
        counts = Counter(stem for stems in self._stems for stem in stems)
        self._chance = {stem: count / len(sentences) for stem, count in counts.items()}
        self._places = defaultdict(list)
        for place, both in enumerate(sentences):
            for token in both[side]:
                self._places[token].append(place)
        self._tokens = [both[side] for both in sentences]
        self._lifts = cache(self._lifts_of)

    def evidence(self, token: str, rarer: str) -> float:
        """A sentence that has both words speaks against their being one."""
        lifts, total = self._lifts(token), 0.0
        for place in self._places[rarer][:_SENTENCES] if lifts else ():
            found = sum(lift for stem, lift in lifts.items() if stem in self._stems[place])
            total += log(_FREE + (1 - _FREE) * found * (token not in self._tokens[place]))
        return total

    def differ_regularly(self, group: Sequence[_LookAlike]) -> bool:
        """Whether some stem, such as `they`, goes with the same one of the two forms in word after word."""
        sums, squares = defaultdict[str, float](float), defaultdict[str, float](float)
        for found in group:
            short, long = map(self._shares, sorted(found[:2], key=lambda token: (len(token), token)))
            for stem in short.keys() | long.keys():
                sums[stem] += (difference := short.get(stem, 0) - long.get(stem, 0))
                squares[stem] += difference**2
        return any(
            abs(total) >= max(_AFFIX_SHARE * len(group), _AFFIX_DEVIATIONS * (squares[stem] + 1) ** 0.5)
            for stem, total in sums.items()
        )

    def shared(self, token: str, rarer: str) -> list[str]:
        """The commonest words that translate the `token`, in the rarer one's translations."""
        weights = {stem: lift * self._chance[stem] for stem, lift in self._lifts(token).items()}
        stems = [stem for stem, weight in weights.items() if weight >= _LEAST_SHOWN * max(weights.values())]
        found = Counter(
            word
            for place in self._places[rarer]
            for word in self._translations[place]
            if stem_of(word) in stems
        )
        best = sorted(found, key=lambda word: (stems.index(stem_of(word)), -found[word]))
        return [self._written[word] for word in best[:_SHOWN]]

    def _shares(self, token: str) -> dict[str, float]:
        """For each stem, the share of the token's sentences that have it in their translation."""
        places = self._places[token][:_SENTENCES]
        counts = Counter(stem for place in places for stem in self._stems[place])
        return {stem: count / len(places) for stem, count in counts.items()}

    def _lifts_of(self, token: str) -> dict[str, float]:
        """For each stem that may translate it, best first, that probability over the stem's usual one."""
        linked = {stem_of(gloss.word.lower()) for gloss in self._table.glosses(token, self._side)}
        weights = {
            stem: share**2 * log(lift) * (_LINKED if stem in linked else 1)
            for stem, share in self._shares(token).items()
            if (lift := share / self._chance[stem]) >= _LEAST_LIFT
        }
        best = {stem: weights[stem] for stem in nlargest(_TRANSLATIONS, weights, weights.__getitem__)}
        return {stem: weight / sum(best.values()) / self._chance[stem] for stem, weight in best.items()}


def _rated_variants(table: WordTable, meanings: _Meanings, side: int) -> Iterator[tuple[float, Variant]]:
    """Each rarer spelling comes once, beside the word that it is most likely a spelling of."""
    uses, written, groups = table.uses[side], table.written[side], defaultdict(list)
    for one, other in _look_alikes(uses):
        rarer, token = sorted((one, other), key=uses.__getitem__)
        kind, is_inside = _difference_of(token, rarer)
        groups[kind].append(_LookAlike(token, rarer, is_inside, meanings.evidence(token, rarer)))
    rated = []
    for kind, group in groups.items():
        likely = list(_likely(kind, group))
        is_affix = kind != _OF_MARKS and meanings.differ_regularly([found for _, found in likely])
        rated += [(merit - _LAST * is_affix, uses[found.token], found) for merit, found in likely]
    for merit, _, (token, rarer, *_) in {best[2].rarer: best for best in sorted(rated)}.values():
        words, counts = (written[token], written[rarer]), (uses[token], uses[rarer])
        yield merit, Variant(side, *words, counts, _alternation(*words), meanings.shared(token, rarer))


def _look_alikes(tokens: Iterable[str]) -> list[tuple[str, str]]:
    """Those that differ only in marks, or where one has a letter and the other one or two others."""
    groups: defaultdict[str, dict[str, int]] = defaultdict(dict)  # With the number of letters that differ.
    for token in tokens:
        word = _decomposed(token)
        groups[_MARKS.sub("", word)][token] = 1
        for size in 1, 2:
            for start in range(len(word) - size + 1) if len(word) > size + 1 else ():
                part = word[start : start + size]
                for gapped in f"{word[:start]} {word[start + size :]}", word.replace(part, " "):
                    groups[gapped][token] = size
    found = set()
    for sizes in groups.values():
        if len(sizes) <= _LARGEST_GROUP:
            found |= {(a, b) for a, b in combinations(sorted(sizes), 2) if min(sizes[a], sizes[b]) == 1}
    return sorted(found)


def _difference_of(word: str, other: str) -> tuple[tuple[str, ...], bool]:
    """What look-alikes of one group share, and whether these two differ inside."""
    word, other = sorted(map(_decomposed, (word, other)), key=len)
    start, end = _shared_ends(word, other)
    is_inside = start > 0 and bool(_MARKS.sub("", word[len(word) - end :]))
    if _MARKS.sub("", word) == _MARKS.sub("", other):
        return _OF_MARKS, is_inside
    letters = word[start : len(word) - end], other[start : len(other) - end]
    if not letters[0] and letters[1] == other[start - 1 : start]:
        return _DOUBLED, is_inside
    for size in 1, 2:  # The same letters may differ in several places.
        for part, replacement in (letters, letters[::-1]) if letters[0] else ():
            if part.replace(part[0], replacement[:size]) == replacement:
                return tuple(sorted((part[0], replacement[:size]))), is_inside
    return tuple(sorted(letters)), is_inside


def _likely(kind: tuple[str, ...], group: Sequence[_LookAlike]) -> Iterator[tuple[float, _LookAlike]]:
    """Those of a group that are more likely one word than two, each with its merit for the list's order."""
    evidence = np.clip([found.evidence for found in group], -_FULL_EVIDENCE, _FULL_EVIDENCE)
    share = _USUAL_SHARE
    for _ in range(_ITERATIONS):  # EM, for the share of the group that are one word.
        odds = np.exp(evidence) * share / (1 - share)
        share = ((odds / (1 + odds)).sum() + _USUAL_SHARE * _PRIOR_PAIRS) / (len(group) + _PRIOR_PAIRS)
    likely = [(log(chance), found) for chance, found in zip(odds, group, strict=True) if chance > 1]
    is_no_affix = (
        kind in (_OF_MARKS, _DOUBLED) or sum(found.is_inside for _, found in likely) >= _LEAST_INSIDE
    )
    for log_odds, found in likely:
        if found.is_inside or is_no_affix:
            yield log_odds * (1 + found.is_inside + (kind == _OF_MARKS)), found


def _alternation(word: str, other: str) -> tuple[str, str]:
    """The letters from the first difference to the last. An added letter comes with its neighbour."""
    one, two = _LETTER.findall(word), _LETTER.findall(other)
    start, end = _shared_ends(*([letter.lower() for letter in letters] for letters in (one, two)))
    if start + end == min(len(one), len(two)):
        start, end = (start - 1, end) if start else (0, end - 1)
    return "".join(one[start : len(one) - end]), "".join(two[start : len(two) - end])


def _shared_ends(one: Sequence[str], two: Sequence[str]) -> tuple[int, int]:
    start = Prefix.similarity(one, two)
    return start, Postfix.similarity(one[start:], two[start:])


def _decomposed(word: str) -> str:
    return unicodedata.normalize("NFD", word)
