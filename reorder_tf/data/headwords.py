"""Weighs a dictionary against the corpus: which sense of a word comes first, and how far to trust it."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

import regex

from reorder_tf.lexicon.stems import STEM_LETTERS
from reorder_tf.lexicon.word_table import WordPair
from reorder_tf.limits import MAX_TERM_WORDS
from reorder_tf.text.codec import Codec
from reorder_tf.text.rules import Splitter, bare
from reorder_tf.text.scripts import LETTER

# In sentences of the corpus. The network knows a commoner word better than a dictionary does.
_NEW, RARE = 1, 15
_LONGEST_ENDING = 5
_CONFIRMING = 0.3  # The share of those whose translation has the sense.


class Frequency(IntEnum):
    """How often the corpus has a headword, and whether it translates a rare one as the dictionary does."""

    COMMON = 0
    DISPUTED = 1  # It is rare, and mostly translated otherwise. Or it is a new phrase of known words.
    CONFIRMED = 2  # It is rare, and often translated so.
    NEW = 3


class Headword(NamedTuple):
    phrase: str  # Normalised tokens, with the spaces between them.
    is_name: bool
    senses: list[str]  # The best first.
    frequency: Frequency


def headwords_of(
    entries: Sequence[tuple[str, str]], codec: Codec, corpus: Sequence[WordPair]
) -> Iterator[Headword]:
    """The sense that the corpus uses most comes first, and of equals the dictionary's first."""
    senses: defaultdict[tuple[tuple[str, ...], bool], dict[str, None]] = defaultdict(dict)
    for source, target in entries:
        senses[_tokens(codec.source.words(source), codec.source), source[:1].isupper()][target] = None
    wanted = {part for tokens, _ in senses for part in (_phrase(tokens), *map(bare, tokens))}
    translations = _translations(wanted, codec, corpus)
    for (tokens, is_name), given in senses.items():
        found = translations[_phrase(tokens)]
        uses = {sense: _uses(sense, found, codec) for sense in given}
        ranked = sorted(given, key=uses.__getitem__, reverse=True)
        if len(found) <= _NEW and any(len(translations[bare(token)]) <= _NEW for token in tokens):
            frequency = Frequency.NEW
        elif len(found) > RARE:
            frequency = Frequency.COMMON
        else:
            frequency = (
                Frequency.CONFIRMED if uses[ranked[0]] > _CONFIRMING * len(found) else Frequency.DISPUTED
            )
        yield Headword(_phrase(tokens), is_name, ranked, frequency)


def _tokens(words: Sequence[str], splitter: Splitter) -> tuple[str, ...]:
    """Normalised, but with their spaces, so that unspaced text matches however it is cut."""
    return tuple(" " * word.startswith(" ") + splitter.normalize(word) for word in words)


def _phrase(tokens: Sequence[str]) -> str:
    return bare("".join(tokens))


def _translations(phrases: Container[str], codec: Codec, corpus: Sequence[WordPair]) -> dict[str, list[str]]:
    """For each of the `phrases`, the translations of the sentences that hold it."""
    translations = defaultdict(list)
    for source, target in corpus:
        tokens, text = _tokens(source, codec.source), _phrase(_tokens(target, codec.target))
        runs = (accumulate(tokens[start : start + MAX_TERM_WORDS]) for start in range(len(tokens)))
        for phrase in {bare(part) for run in runs for part in run if bare(part) in phrases}:
            translations[phrase].append(text)
    return translations


def _uses(sense: str, translations: Sequence[str], codec: Codec) -> int:
    """How many of the translations have the sense as a whole word, in any of its forms."""
    if not translations:
        return 0
    stem = codec.inflections.stem(sense) if codec.inflections else sense
    spelt = _phrase(_tokens(codec.target.words(stem), codec.target))
    if not regex.match(LETTER, spelt):  # A script without spaces does not show where a word begins.
        return sum(spelt in text for text in translations)
    # A short word with a longer ending is mostly another word, as "artist" is beside "art".
    ending = _LONGEST_ENDING if len(spelt) > STEM_LETTERS else len(spelt) // 2
    word = regex.compile(rf"(?<![\pL\pM]){regex.escape(spelt)}(?:\pL\pM*){{0,{ending}}}(?![\pL\pM])")
    return sum(word.search(text) is not None for text in translations)
