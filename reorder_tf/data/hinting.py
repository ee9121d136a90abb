"""A hinted form of each pair, to teach the network to inflect a given word (Bergmanis and Pinnis 2021)."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from reorder_tf.data.headwords import RARE
from reorder_tf.data.records import Features, Hint, TrainingPair, copied_words, features_of
from reorder_tf.lexicon.stems import STEM_LETTERS, stem_of
from reorder_tf.lexicon.word_table import WordPair
from reorder_tf.text.codec import Codec
from reorder_tf.text.inflection import SHORTEST_STEM, Inflections
from reorder_tf.text.rules import bare
from reorder_tf.text.subwords import UNKNOWN

_HINTS = (1, 1, 1, 2, 2, 3, 4)  # In a pair.
_LONGEST_PHRASE, _PHRASE_SHARE = 3, 0.1
_OPTIONAL_SHARE, _MISLEADING_SHARE = 0.3, 0.3  # Of all hints, and of the optional ones.
# A network that knows its corpus by heart would ignore hints, so some ask for another word than usual.
_SWAPPED_SHARE = 0.35
_AS_WRITTEN_SHARE, _STEM_SHARE = 0.25, 0.1
_ENTRY_SHARE = 0.6  # Of the hinted forms, those that take a dictionary's entry.
_COMMONEST = 0.01  # A word that more of the pairs hold never gives up its place to an entry.


class Hinter:
    """Learns from `pairs` which forms a target word has, and which words could stand in its place."""

    def __init__(
        self,
        pairs: Sequence[TrainingPair],
        codec: Codec,
        inflections: Inflections,
        entries: Iterable[WordPair] = (),
    ) -> None:
        self._codec, self._stem = codec, cache(inflections.stem)
        self._substituter = _Substituter(entries, pairs, codec)
        self._translations: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for pair in pairs:
            for source, target in _aligned_phrases(pair, 1):
                if len(source) == len(target) == 1:
                    family = self._family(pair.source[source[0]])
                    self._translations[family][bare(pair.target[target[0]])] += 1
        self._words = sorted((word, family) for family, words in self._translations.items() for word in words)
        self._alike = defaultdict(list)
        for word, family in self._words:
            self._alike[_look(word)].append((word, family))

    def hinted(self, pair: TrainingPair) -> Features | None:
        """None if the links give nothing to hint."""
        draw = random.Random(-1 - pair.number)
        copied = copied_words(pair, self._codec)
        taken = set(copied), {at for aligned in copied.values() for at in aligned}
        phrases = list(_aligned_phrases(pair, _LONGEST_PHRASE if draw.random() < _PHRASE_SHARE else 1))
        # Terms are seldom short words.
        phrases.sort(key=lambda phrase: draw.random() * len(pair.target[phrase[1][-1]]), reverse=True)
        source, target, wanted = list(pair.source), list(pair.target), draw.choice(_HINTS)
        hints: list[Hint] = []

        def is_free(phrase: tuple[range, range]) -> bool:
            return all(map(set.isdisjoint, taken, phrase))

        def take(phrase: tuple[range, range]) -> None:
            for side, places in zip(taken, phrase, strict=True):
                side.update(places)

        if entry := self._substituter(source, target, list(filter(is_free, phrases)), draw):
            hints.append(entry)
            take(entry[:2])
        for phrase in phrases:
            if len(hints) < wanted and self._words and is_free(phrase):
                hints.append(self._hint(source, target, *phrase, draw))
                take(phrase)
        return (
            features_of(pair._replace(source=source, target=target), self._codec, copied, hints)
            if hints
            else None
        )

    def _hint(
        self, source: Sequence[str], target: list[str], inside: range, aligned: range, draw: random.Random
    ) -> Hint:
        """A hint for the source words `inside`. It may swap the last `aligned` word of `target`, in place."""
        required, last = draw.random() >= _OPTIONAL_SHARE, aligned[-1]
        if not required and draw.random() < _MISLEADING_SHARE:
            return Hint(inside, range(0), draw.choice(self._words)[0], required)
        word, at = bare(target[last]), draw.choice(inside)
        family = self._family(source[at])
        if len(inside) > 1 and len(aligned) == 1 and (forms := self._forms(word, family)):
            return Hint(range(at, at + 1), aligned, forms[0], required)  # One part of a compound.
        if draw.random() < _SWAPPED_SHARE and self._alike[_look(word)]:
            other, family = draw.choice(self._alike[_look(word)])
            target[last], word = target[last].removesuffix(word) + other, other
        chance, forms = draw.random(), self._forms(word, family)
        if chance < _STEM_SHARE:
            word = self._stem(word)
        elif chance > _STEM_SHARE + _AS_WRITTEN_SHARE and forms:
            word = forms[0] if draw.random() < 0.5 else draw.choice(forms)
        before = "".join(target[aligned.start : last + 1]).removesuffix(bare(target[last]))
        return Hint(inside, aligned, bare(before + word), required)

    def _forms(self, word: str, family: str) -> list[str]:
        """The other translations of `family` whose stem `word` holds, the shortest first."""
        forms = (
            form
            for form in self._translations.get(family, ())
            if form != word and len(form) >= SHORTEST_STEM and self._stem(form).lower() in word.lower()
        )
        return sorted(forms, key=len)

    def _family(self, word: str) -> str:
        """Source words with one stem share their translations."""
        return stem_of(self._codec.source.normalize(word))


class _Substituter:
    """Teaches a dictionary's entries in sentences: each takes the place of a rare word and its translation.

    It takes the `entries` of one source word that is rare in `pairs`, if the tokenizer can spell them.
    """

    def __init__(self, entries: Iterable[WordPair], pairs: Sequence[TrainingPair], codec: Codec) -> None:
        self._normalize, self._most = codec.source.normalize, max(_COMMONEST * len(pairs), RARE)
        self._uses = Counter(self._normalize(word) for pair in pairs for word in pair.source)
        self._alike = defaultdict(list)
        for (word, *others), words in entries:
            translation = "".join(words)
            is_copied = codec.source.is_copied(word) or any(map(codec.target.is_span, words))
            is_spelt = UNKNOWN not in codec.target_subwords.encode(translation)
            if is_spelt and not (others or is_copied) and self._uses[self._normalize(word)] <= RARE:
                self._alike[self._ending(word)].append((bare(word), bare(translation)))

    def __call__(
        self,
        source: list[str],
        target: list[str],
        phrases: Sequence[tuple[range, range]],
        draw: random.Random,
    ) -> Hint | None:
        """May change one of the aligned `phrases` of `source` and `target`, and then gives its hint."""
        uses = {
            (inside, aligned): self._uses[self._normalize(source[inside[0]])]
            for inside, aligned in phrases
            if len(inside) == 1 and self._ending(source[inside[0]]) in self._alike
        }
        if not uses or min(uses.values()) > self._most or draw.random() >= _ENTRY_SHARE:
            return None
        inside, aligned = min(uses, key=uses.__getitem__)
        word, translation = draw.choice(self._alike[self._ending(source[inside[0]])])
        source[inside[0]] = _in_place_of(source[inside[0]], word)
        written = _in_place_of(target[aligned[0]], translation)
        target[aligned.start : aligned.stop] = [written, *[""] * len(aligned[1:])]  # The links stay true.
        return Hint(inside, aligned, translation, is_required=True)

    def _ending(self, word: str) -> str:
        """Words that end alike mostly fit the same place."""
        return self._normalize(word)[-2:]


def _aligned_phrases(pair: TrainingPair, longest: int) -> Iterator[tuple[range, range]]:
    """Runs of words that are linked to each other alone. Each grows from up to `longest` source words."""
    targets: list[list[int]] = [[] for _ in pair.source]
    sources: list[list[int]] = [[] for _ in pair.target]
    for i, j in pair.links:
        targets[i].append(j)
        sources[j].append(i)
    found = {}
    for start in range(len(pair.source)):
        for stop in range(start + 1, start + longest + 1):
            aligned = _span(targets[start:stop])
            if not 0 < len(aligned) <= _LONGEST_PHRASE:
                continue
            inside = _span(sources[aligned.start : aligned.stop])
            words = *pair.source[inside.start : inside.stop], *pair.target[aligned.start : aligned.stop]
            if (
                len(inside) <= _LONGEST_PHRASE
                and _span(targets[inside.start : inside.stop]) == aligned
                and all(bare(word)[:1].isalpha() for word in words)
            ):
                found[inside] = aligned
    return iter(found.items())


def _span(linked: Iterable[list[int]]) -> range:
    """From the first to the last of the places that some words are linked to."""
    places = sorted(chain(*linked))
    return range(places[0], places[-1] + 1) if places else range(0)


def _look(word: str) -> tuple[bool, str, bool]:
    """Words that look alike mostly fit the same place."""
    return word[:1].isupper(), word[-2:], len(word) > STEM_LETTERS


def _in_place_of(old: str, new: str) -> str:
    return " " * old.startswith(" ") + new
