"""Reads untranslated text into the sentences that could teach something."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import regex

from reorder_tf.data.cleaning import MAX_CHARACTERS, MAX_WORDS
from reorder_tf.selection.foreign import find_foreign
from reorder_tf.selection.seen_text import NO_WORD, Reader, SeenText
from reorder_tf.text.known_words import CAPITALISED, INNER_CAPITAL
from reorder_tf.text.rules import bare, rewriter

_TOO_LONG, _NO_TEXT, _TRANSLATED = "too long to train on", "with hardly any words", "translated already"
_REPEATED, _FOREIGN = "repeated", "unlike the source language"
_PARAGRAPH_WORDS = 50
_LEAST_WORDS = 1 / 3  # Of a sentence's tokens.

Cut = tuple[str, list[str]]  # A sentence, and its words as written.


class Sentence(NamedTuple):
    text: str  # As the user wrote it.
    tokens: Sequence[str]  # Normalised. A name is `NO_WORD` too.
    words: tuple[str, ...]  # The other tokens.


class Pool:
    """The `sentences` to choose from, and how many were `left_out` for each reason."""

    def __init__(self, lines: Iterable[str], seen: SeenText) -> None:
        self.seen = seen
        self.left_out: Counter[str] = Counter()
        cut = list(self._untranslated(_sentences(lines, seen.reader)))
        distinct = list(self._distinct(cut, _names(cut, seen)))
        foreign, all_foreign = find_foreign([sentence.words for sentence in distinct], seen)
        self.sentences = [own for own, is_foreign in zip(distinct, foreign, strict=True) if not is_foreign]
        self.left_out += Counter({_FOREIGN: sum(foreign)})
        self.seems_foreign = all_foreign or self.left_out[_NO_TEXT] > len(cut) / 2  # As another script is.

    def _untranslated(self, cut: Iterable[Cut]) -> Iterator[Cut]:
        for text, words in cut:
            if len(words) > MAX_WORDS or len(text) > MAX_CHARACTERS:
                self.left_out[_TOO_LONG] += 1
            elif (tokens := self.seen.reader.tokens(words)) and self.seen.is_translated(tokens):
                self.left_out[_TRANSLATED] += 1
            else:
                yield text, words

    def _distinct(self, cut: Iterable[Cut], names: set[str]) -> Iterator[Sentence]:
        """A running head or a template must not make its words look frequent."""
        token = cache(lambda word: NO_WORD if (own := self.seen.reader.token(word)) in names else own)
        met = set()
        for text, written in cut:
            tokens = list(map(token, written))
            words = tuple(filter(None, tokens))
            if not words or len(words) < _LEAST_WORDS * len(tokens):
                self.left_out[_NO_TEXT] += 1
            elif words in met:
                self.left_out[_REPEATED] += 1
            else:
                met.add(words)
                yield Sentence(text, tokens, words)


def _sentences(lines: Iterable[str], reader: Reader) -> Iterator[Cut]:
    """A line stays whole, unless it is a paragraph."""
    for line in filter(str.strip, lines):
        if len(words := reader.words(line)) <= _PARAGRAPH_WORDS:
            yield line, words
        else:
            yield from ((sentence, reader.words(sentence)) for sentence in reader.sentences(line))


def _names(cut: Iterable[Cut], seen: SeenText) -> set[str]:
    """Tokens that are written as a name or a code, and never in plain lower case."""
    token, unsigned = seen.reader.token, rewriter(seen.reader.rules.unsigned)
    is_code, is_capitalised = (regex.compile(pattern).fullmatch for pattern in (INNER_CAPITAL, CAPITALISED))
    first: set[str] = set()
    later: set[str] = set()
    for _, written in cut:
        if not "".join(words := list(filter(token, written))).isupper():
            first.update(words[:1])
            later.update(words[1:])
    names, plain = set(), set()
    for word in first | later:
        letters = unsigned(bare(word))
        if is_code(letters) or (is_capitalised(letters) and word in later and seen.header.capitals_are_names):
            names.add(token(word))
        elif not is_capitalised(letters):
            plain.add(token(word))
    return names - plain
