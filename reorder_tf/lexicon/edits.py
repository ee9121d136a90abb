"""How each side of a corpus turns a sentence into its negation: which word or affix it adds, and where."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from pydantic import BaseModel
from rapidfuzz.distance import Levenshtein

from reorder_tf.lexicon.negators import Negators, Tokens
from reorder_tf.text.rules import bare

Kind = Literal["word", "prefix", "suffix"]
Example = tuple[Tokens, int]  # A sentence with the edit undone, and the edit's place in it.
_OLD_SIZES, _NEW_SIZES = (1, 3), (2, 5)  # The longest prefix and suffix that an edit removes, and adds.
_SHORTEST_STEM, _MOST_BASES = 2, 8
_COSTS, _FARTHEST = (2, 4, 3), 8  # For adding, dropping and changing a letter, and in all.
_PRODUCTIVE = 2.5  # An affix is used this many times as often as its commonest word.
_LEAST_EXAMPLES, _LEAST_TOGETHER = 15, 3  # Of the main edit, and of each edit that translates it.
_LEAST_FIT, _LEAST_TRANSLATION_FIT = 0.25, -0.6  # Likewise, for `_Text.fit_without`.
_COUNTED_SENTENCES = 2000


class NegationEdit(NamedTuple):
    """Inserts the word `new`, or puts the affix `new` in place of `old`."""

    kind: Kind
    old: str
    new: str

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

    def contexts(self, tokens: Tokens, at: int) -> tuple[str, ...]:
        """What stands around a place before the edit, the most telling first."""
        before, here, after = _at(tokens, at - 1), _at(tokens, at), _at(tokens, at + 1)
        if self.kind == "word":
            return f"after {before}", f"at {here}", f"after -{before[-2:]}", f"at -{here[-2:]}"
        stem = here[len(self.old) :][:2] if self.kind == "prefix" else here.removesuffix(self.old)[-2:]
        return f"stem {stem}", f"at {here}", f"after {before}", f"before {after}"


class PlacedEdit(BaseModel, frozen=True):
    """An edit, and the contexts in which a corpus makes it."""

    edit: NegationEdit
    uses: int
    weights: dict[str, float]  # How much each context speaks for the edit, in log odds.

    def scores(self, tokens: Tokens) -> dict[int, float]:
        """The score of each place whose most telling context speaks for the edit."""
        return {
            at: sum(self.weights.get(context, 0.0) for context in contexts)
            for at in self.edit.places(tokens)
            if self.weights.get((contexts := self.edit.contexts(tokens, at))[0], 0.0) > 0
        }

    def applied(self, words: Sequence[str], at: int, written: Mapping[str, str]) -> list[str]:
        """The edited sentence. `written` gives a token's usual spelling inside a sentence."""
        edit, old = self.edit, _at(words, at)
        token, space = bare(old).lower(), old.removesuffix(bare(old))
        has_spaces = len(words) == 1 or any(word.startswith(" ") for word in words[1:])
        if edit.kind != "word":
            new = [space + _cased(edit.on(token), old)]
        elif has_spaces and (at == 0 or old[:1].isalpha()):  # It opens the sentence, perhaps after a sign.
            new = [space + _cased(edit.new, old), " " + written.get(token, bare(old))]
        else:
            new = [" " * has_spaces + written.get(edit.new, edit.new), *words[at : at + 1]]
        return [*words[:at], *new, *words[at + 1 :]]


def learn_edits(
    sides: Sequence[Sequence[Tokens]], negators: Sequence[Negators]
) -> tuple[list[PlacedEdit], list[PlacedEdit]]:
    """Each side's edits, the commonest first. There are none if the corpus shows no regular way to negate.

    One side gives its main edit, such as "not". The other gives the edits that translate it.
    """
    texts = list(map(_Text, sides, negators))
    candidates = [
        # A word is a surer sign than what looks like an affix.
        (edit.kind == "word", len(examples), side, edit)
        for side, text in enumerate(texts)
        for edit, examples in text.examples.items()
        if len(examples) >= _LEAST_EXAMPLES and text.fit_without(edit) >= _LEAST_FIT
    ]
    for _, _, side, main in sorted(candidates, reverse=True):
        text, other = texts[side], texts[1 - side]
        if translations := dict(other.translations_of(set(text.examples[main]))):
            edits = [text.placed(main, set().union(*translations.values()))]
            others = [other.placed(*translation) for translation in translations.items()]
            # A rarer word mostly takes the place of another, as "no" does that of "a".
            others = [one for one in others if one.edit.kind != "word" or 2 * one.uses > others[0].uses]
            return (others, edits) if side else (edits, others)
    return [], []


class _Text:
    """One side's sentences, and the edits that could have made its negated ones."""

    def __init__(self, sentences: Sequence[Tokens], negators: Negators) -> None:
        self._sentences = sentences
        uses = Counter(token for tokens in sentences for token in tokens if token[:1].isalpha())
        negating = {token for token in uses if negators.negates([token])}
        affixed = _affixed(negating, uses)
        self.examples: defaultdict[NegationEdit, dict[int, Example]] = defaultdict(
            dict
        )  # By the sentence's number.
        for number, tokens in enumerate(sentences):
            places = [at for at, token in enumerate(tokens) if token in negating]
            if len(places) == 1:  # One edit cannot make both halves of "ne ... pas".
                (at,) = places
                edit, *base = affixed.get(tokens[at], [NegationEdit("word", "", tokens[at])])
                self.examples[edit][number] = (*tokens[:at], *base, *tokens[at + 1 :]), at
        self._joints = Counter(
            (one, following[-2:]) for tokens in sentences for one, following in pairwise(("", *tokens, ""))
        )
        self._befores, self._endings = Counter[str](), Counter[str]()
        for (before, ending), count in self._joints.items():
            self._befores[before] += count
            self._endings[ending] += count

    def fit_without(self, edit: NegationEdit) -> float:
        """How much likelier than chance a word's neighbours are to meet, in log odds. An affix has 1."""
        if edit.kind != "word":
            return 1.0
        joints = [(_at(tokens, at - 1), _at(tokens, at)[-2:]) for tokens, at in self.examples[edit].values()]
        total = self._joints.total()
        return sum(
            _log_lift(self._joints[before, ending], self._befores[before] * self._endings[ending] / total)
            for before, ending in joints
        ) / len(joints)

    def translations_of(self, numbers: set[int]) -> Iterator[tuple[NegationEdit, set[int]]]:
        """The edits in those sentences, the commonest first. Each takes the sentences that are still left."""
        for edit in sorted(self.examples, key=lambda edit: -len(numbers & self.examples[edit].keys())):
            shared = numbers & self.examples[edit].keys()
            if len(shared) >= _LEAST_TOGETHER and self.fit_without(edit) >= _LEAST_TRANSLATION_FIT:
                yield edit, shared
                numbers = numbers - shared

    def placed(self, edit: NegationEdit, numbers: set[int]) -> PlacedEdit:
        """Compares the contexts of the edit in those sentences with all the contexts that it could have."""
        examples = [self.examples[edit][number] for number in sorted(numbers)]
        seen = Counter(context for example in examples for context in edit.contexts(*example))
        counted = self._sentences[:: len(self._sentences) // _COUNTED_SENTENCES + 1]
        possible = [edit.contexts(tokens, at) for tokens in counted for at in edit.places(tokens)]
        usual = Counter(context for contexts in possible for context in contexts)
        rate = len(examples) / max(len(possible), 1)
        weights = {key: round(_log_lift(seen[key], rate * usual[key]), 3) for key in seen + usual}
        return PlacedEdit(edit=edit, uses=len(examples), weights=weights)


def _affixed(negating: set[str], uses: Mapping[str, int]) -> dict[str, tuple[NegationEdit, str]]:
    """For each negating word that is a commoner word with another affix: the edit, and that word."""
    bases: defaultdict[tuple[Kind, str], list[tuple[str, str]]] = defaultdict(list)
    for token in sorted(uses.keys() - negating, key=lambda token: (-uses[token], token)):
        for kind, stem, affix in _cuts(token, *_OLD_SIZES):
            if len(bases[kind, stem]) < _MOST_BASES:
                bases[kind, stem].append((token, affix))
    found, counts = {}, defaultdict(list)
    for token in negating:
        options = [
            (
                Levenshtein.distance(old, new, weights=_COSTS),
                -uses[base],
                len(new),
                NegationEdit(kind, old, new),
                base,
            )
            for kind, stem, new in _cuts(token, *_NEW_SIZES)
            for base, old in bases.get((kind, stem), ())
            if uses[base] >= uses[token] and len(old) <= len(new) and old != new
        ]
        if options and (nearest := min(options))[0] <= _FARTHEST:
            found[token] = nearest[-2:]
            counts[nearest[-2]].append(uses[token])
    # Two words may look alike by chance, but an affix goes with many.
    productive = {edit for edit, words in counts.items() if sum(words) > _PRODUCTIVE * max(words)}
    return {token: (edit, base) for token, (edit, base) in found.items() if edit in productive}


def _cuts(token: str, prefix: int, suffix: int) -> Iterator[tuple[Kind, str, str]]:
    """Each way to cut a token into a stem and an affix of at most that many letters: kind, stem and affix."""
    most = len(token) - _SHORTEST_STEM
    for size in range(min(prefix, most) + 1):
        yield "prefix", token[size:], token[:size]
    for size in range(min(suffix, most) + 1):
        yield "suffix", token[: len(token) - size], token[len(token) - size :]


def _at(words: Sequence[str], at: int) -> str:
    return words[at] if 0 <= at < len(words) else ""


def _cased(token: str, like: str) -> str:
    if len(bare(like)) > 1 and like.isupper():
        return token.upper()
    return token[:1].upper() + token[1:] if bare(like)[:1].isupper() else token


def _log_lift(seen: float, expected: float) -> float:
    return math.log((seen + 0.5) / (expected + 0.5))
