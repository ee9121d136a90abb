"""Tells which of a dictionary's languages are the source and the target: by name, or else by spelling."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import permutations

from reorder_tf.formats.dictionaries.concepts import tidy
from reorder_tf.formats.pairs import OtherLanguages
from reorder_tf.runtime.progress import warn
from reorder_tf.text.languages import choose, differ, is_widely_known, known_tag

_LONGEST_GRAM, _SAMPLE_WORDS = 4, 2000
_LEAST_LIKENESS = 0.15  # Below it, words are in another script.


def sides_of(
    name: object,
    words: Mapping[str, Sequence[str]],
    heads: Set[str],
    languages: Sequence[str],
    texts: Sequence[Iterable[str]],
) -> tuple[str, str]:
    """Two labels of `words`, of which `heads` label headwords. `texts` are some source and target text.

    A label is taken for no language that it plainly is not. With little to go by, the earlier is the source.
    """
    labels = list(words)
    named = [None if place is None else labels[place] for place in choose(languages, labels)]
    options = [
        [own] if own else [label for label in labels if not _is_other(label, language)]
        for own, language in zip(named, languages, strict=True)
    ]
    pairs = [pair for pair in permutations(labels, 2) if pair[0] in options[0] and pair[1] in options[1]]
    pairs = [pair for pair in pairs if heads & set(pair)] or pairs
    seen = [set(_grams(side)) for side in texts]
    if not pairs or (pairs[1:] and not all(seen)):
        raise OtherLanguages(name, labels, languages)
    grams = {label: _grams(own[:: len(own) // _SAMPLE_WORDS + 1]) for label, own in words.items()}
    likeness = [
        {label: sum(gram in known for gram in own) / len(own) for label, own in grams.items()}
        for known in seen
    ]

    def merit(pair: tuple[str, ...]) -> float:
        chance = sum(len(grams[label]) for label in pair) ** -0.5 * (pair != pairs[0])
        return likeness[0][pair[0]] + likeness[1][pair[1]] - chance

    source, target = max(pairs, key=merit)
    for side, label, own, known in zip(("source", "target"), (source, target), likeness, seen, strict=True):
        if known and own[label] < _LEAST_LIKENESS:
            warn(f"{name}: its {side} words, such as {words[label][0]!r}, are not spelt like your text.")
    return source, target


def _is_other(label: str, language: str) -> bool:
    """Small languages go by many codes, and private ones, so only a widely known one is proof."""
    tags = known_tag(label), known_tag(language)
    return differ(label, language) and all(tag and is_widely_known(tag) for tag in tags)


def _grams(texts: Iterable[str]) -> list[str]:
    """The letter sequences of their distinct words."""
    words = dict.fromkeys(f" {word} " for text in texts for word in tidy(text).casefold().split())
    return [
        gram
        for word in words
        for size in range(1, _LONGEST_GRAM + 1)
        for start in range(len(word) - size + 1)
        if (gram := word[start : start + size]) != " "
    ]
