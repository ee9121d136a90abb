"""Small edits that one side of a corpus shows: a word that a sentence can do without, or another affix."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

from reorder_tf.text.rules import bare

Kind = Literal["word", "prefix", "suffix"]
Tokens = Sequence[str]  # Words in lower case, without their spaces.
Context = tuple[str, str]
_OLD_SIZES, _NEW_SIZES = (1, 3), (2, 5)  # The longest prefix and suffix that give way, and that come.
_SHORTEST_STEM, _RIVALS = 2, 8
_COSTS, _FARTHEST = (2, 4, 3), 8  # For adding, dropping and changing a letter, and in all.
_PRODUCTIVE = 2.5  # An affix is used so many times as often as its commonest word.
_COUNTED_SENTENCES = 2000


class Edit(NamedTuple):
    kind: Kind
    old: str
    new: str

    def __str__(self) -> str:
        return {"word": "{}", "prefix": "{}-", "suffix": "-{}"}[self.kind].format(self.new)

    def places(self, tokens: Tokens) -> Iterable[int]:
        """The words that it could change, or go before."""
        if self.kind == "word":
            return range(len(tokens) + 1)
        fits = str.startswith if self.kind == "prefix" else str.endswith
        return (
            at
            for at, token in enumerate(tokens)
            if token[:1].isalpha() and fits(token, self.old) and len(token) >= len(self.old) + _SHORTEST_STEM
        )

    def on(self, token: str) -> str:
        """The word with its new affix."""
        if self.kind == "prefix":
            return self.new + token.removeprefix(self.old)
        return token.removesuffix(self.old) + self.new

    def contexts(self, tokens: Tokens, at: int) -> tuple[Context, ...]:
        """What stands around a place before the edit, the most telling first."""
        before, here, after = _at(tokens, at - 1), _at(tokens, at), _at(tokens, at + 1)
        if self.kind == "word":
            return ("before", before), ("here", here), ("ending before", before[-2:]), ("ending", here[-2:])
        stem = here[len(self.old) :][:2] if self.kind == "prefix" else here.removesuffix(self.old)[-2:]
        return ("stem", stem), ("here", here), ("before", before), ("after", after)


class Inventory:
    """One side's words, and those of them that are a commoner one with another affix."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self.uses = Counter(token for words in sentences for token in tokens_of(words))
        self.affixed = _affixed({token: uses for token, uses in self.uses.items() if token[:1].isalpha()})
        inner = Counter(word for words in sentences for word in words[1:]).most_common()
        self.spelling = {bare(word).lower(): word for word, _ in reversed(inner)}  # Inside a sentence.

    def edits_in(self, tokens: Tokens) -> Iterator[tuple[Edit, int]]:
        for at, token in enumerate(tokens):
            if token[:1].isalpha():
                yield Edit("word", "", token), at
            if token in self.affixed:
                yield self.affixed[token][0], at


class Habit(NamedTuple):
    """Where a corpus makes an edit."""

    edit: Edit
    uses: int
    weights: Mapping[Context, float]  # How much each speaks for it, in log odds.
    inventory: Inventory

    def scores(self, tokens: Tokens) -> dict[int, float]:
        """Of the places whose most telling context speaks for it."""
        return {
            at: sum(self.weights.get(context, 0.0) for context in contexts)
            for at in self.edit.places(tokens)
            if self.weights.get((contexts := self.edit.contexts(tokens, at))[0], 0.0) > 0
        }

    def applied(self, words: Sequence[str], at: int) -> list[str]:
        edit, old, spelling = self.edit, _at(words, at), self.inventory.spelling
        if edit.kind != "word":
            new = [old.removesuffix(bare(old)) + _cased(edit.on(bare(old).lower()), old)]
        elif at == 0:
            new = [" " + _cased(edit.new, old), spelling.get(bare(old).lower(), old)]
        else:
            new = [spelling.get(edit.new, " " + edit.new), *words[at : at + 1]]
        return [*words[:at], *new, *words[at + 1 :]]


class Side:
    """The edits in `sentences`, which are split into words."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self._sentences, self._inventory = list(map(tokens_of, sentences)), Inventory(sentences)
        self.edits = [{edit for edit, _ in self._inventory.edits_in(tokens)} for tokens in self._sentences]
        self.holders: defaultdict[Edit, set[int]] = defaultdict(set)
        for number, edits in enumerate(self.edits):
            for edit in edits:
                self.holders[edit].add(number)
        joints = [(one, two[-2:]) for tokens in self._sentences for one, two in pairwise(("", *tokens, ""))]
        self._joints = Counter(joints)
        self._befores, self._endings = (Counter(joint[part] for joint in joints) for part in (0, 1))
        self._fits: dict[Edit, float] = {}

    def fit_without(self, edit: Edit) -> float:
        """How much likelier than chance a word's neighbours are to meet, in log odds. An affix has 1."""
        if edit.kind == "word" and edit not in self._fits:
            total, undone = self._befores.total(), self._undone(edit, self.holders[edit])
            joints = [(_at(tokens, at - 1), _at(tokens, at)[-2:]) for tokens, at in undone]
            self._fits[edit] = sum(
                _lift(self._joints[before, ending], self._befores[before] * self._endings[ending] / total)
                for before, ending in joints
            ) / len(joints)
        return self._fits.get(edit, 1.0)

    def variety(self, edit: Edit, holders: Iterable[int]) -> float:
        """The effective number of words on either side of it in those sentences, by Simpson's index."""
        places = list(self._undone(edit, holders))
        sides = (Counter(_at(tokens, at - back) for tokens, at in places) for back in (0, 1))
        return math.prod(len(places) / math.hypot(*words.values()) for words in sides)

    def habit(self, edit: Edit, holders: Iterable[int]) -> Habit:
        """As those sentences show it."""
        places = list(self._undone(edit, holders))
        seen = Counter(context for tokens, at in places for context in edit.contexts(tokens, at))
        counted = self._sentences[:: len(self._sentences) // _COUNTED_SENTENCES + 1]
        possible = [edit.contexts(tokens, at) for tokens in counted for at in edit.places(tokens)]
        usual = Counter(context for contexts in possible for context in contexts)
        rate = len(places) / max(len(possible), 1)
        weights = {context: _lift(seen[context], rate * usual[context]) for context in seen + usual}
        return Habit(edit, len(places), weights, self._inventory)

    def _undone(self, edit: Edit, holders: Iterable[int]) -> Iterator[tuple[Tokens, int]]:
        affixed = self._inventory.affixed
        for tokens in (self._sentences[number] for number in sorted(holders)):
            for at, token in enumerate(tokens):
                if edit.kind == "word" and token == edit.new:
                    yield (*tokens[:at], *tokens[at + 1 :]), at
                elif token in affixed and affixed[token][0] == edit:
                    yield (*tokens[:at], affixed[token][1], *tokens[at + 1 :]), at


def tokens_of(words: Sequence[str]) -> Tokens:
    return [bare(word).lower() for word in words]


def _at(words: Sequence[str], at: int) -> str:
    return words[at] if 0 <= at < len(words) else ""


def _cased(token: str, like: str) -> str:
    return token[:1].upper() + token[1:] if bare(like)[:1].isupper() else token


def _lift(seen: float, expected: float) -> float:
    return math.log((seen + 0.5) / (expected + 0.5))


def _affixed(uses: Mapping[str, int]) -> dict[str, tuple[Edit, str]]:
    """For each word that is a commoner one with another affix: the edit, and the nearest such word."""
    plain: defaultdict[tuple[Kind, str], list[tuple[str, str]]] = defaultdict(list)
    for token in sorted(uses, key=lambda token: (-uses[token], token)):
        for kind, stem, affix in _cuts(token, *_OLD_SIZES):
            if len(plain[kind, stem]) < _RIVALS:
                plain[kind, stem].append((token, affix))
    found, spread = {}, defaultdict(list)
    for token in uses:
        options = [
            (
                Levenshtein.distance(old, new, weights=_COSTS),
                -uses[base],
                len(new),
                Edit(kind, old, new),
                base,
            )
            for kind, stem, new in _cuts(token, *_NEW_SIZES)
            for base, old in plain.get((kind, stem), ())
            if uses[base] >= uses[token] and len(old) <= len(new) and old != new
        ]
        if options and (nearest := min(options))[0] <= _FARTHEST:
            found[token] = nearest[-2:]
            spread[nearest[-2]].append(uses[token])
    # Words may look alike by chance, but an affix goes with many.
    productive = {edit for edit, own in spread.items() if sum(own) > _PRODUCTIVE * max(own)}
    return {token: own for token, own in found.items() if own[0] in productive}


def _cuts(token: str, prefix: int, suffix: int) -> Iterator[tuple[Kind, str, str]]:
    """Kind, stem and affix."""
    most = len(token) - _SHORTEST_STEM
    for size in range(min(prefix, most) + 1):
        yield "prefix", token[size:], token[:size]
    for size in range(min(suffix, most) + 1):
        yield "suffix", token[: len(token) - size], token[len(token) - size :]
