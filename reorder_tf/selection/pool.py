"""Reads untranslated text into the sentences that could teach something."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from statistics import fmean, median
from typing import NamedTuple

import regex

from reorder_tf.data.cleaning import MAX_CHARACTERS, MAX_WORDS
from reorder_tf.formats.plain_text import paragraphs
from reorder_tf.runtime.progress import progress
from reorder_tf.selection.seen_text import NO_WORD, SeenText, TokenReader
from reorder_tf.text.known_words import CAPITALISED, CODE
from reorder_tf.text.rules import bare, rewriter

_TOO_LONG, _NO_TEXT, _TRANSLATED = "too long to train on", "with hardly any words", "translated already"
_REPEATED, _FOREIGN = "repeated", "unlike the source language"
_PARAGRAPH_WORDS = 50
_LEAST_WORDS = 1 / 3  # Of a sentence's tokens.
# Among four corpora, another subject had a familiarity of 0.57 or more, and another language 0.28 at most.
_LEAST_FAMILIAR = 0.45
_TELLING_SENTENCE, _TELLING_VOCABULARY = 3, 600  # Fewer words show little of how a language is spelt.

Cut = tuple[str, list[str]]  # A sentence, and its words as written.


class PoolSentence(NamedTuple):
    """A sentence that may be chosen."""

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
        # Sentences in another language must go, or its commonest words would be chosen first of all.
        familiarity = _familiarity([sentence.words for sentence in distinct], seen)
        least = _LEAST_FAMILIAR * min(len(seen.words) / _TELLING_VOCABULARY, 1)
        usual = median(familiarity or [1])
        rated = zip(distinct, familiarity, strict=True)
        self.sentences = [sentence for sentence, share in rated if share >= least * usual]
        self.left_out += Counter({_FOREIGN: len(distinct) - len(self.sentences)})
        # Text in another script has no words that the model could read.
        self.seems_foreign = usual < least or self.left_out[_NO_TEXT] > len(cut) / 2

    def _untranslated(self, cut: Iterable[Cut]) -> Iterator[Cut]:
        for text, words in cut:
            if len(words) > MAX_WORDS or len(text) > MAX_CHARACTERS:
                self.left_out[_TOO_LONG] += 1
            elif (tokens := self.seen.reader.tokens(words)) and self.seen.is_translated(tokens):
                self.left_out[_TRANSLATED] += 1
            else:
                yield text, words

    def _distinct(self, cut: Iterable[Cut], names: set[str]) -> Iterator[PoolSentence]:
        """A running head or a template must not make its words look frequent."""
        token = cache(lambda word: NO_WORD if (found := self.seen.reader.token(word)) in names else found)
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
                yield PoolSentence(text, tokens, words)


def _sentences(lines: Iterable[str], reader: TokenReader) -> Iterator[Cut]:
    """A short line stays whole. A long one, and a hard-wrapped paragraph, are cut into sentences."""
    for _, text, was_wrapped in progress(paragraphs(lines), "Reading", "paragraphs"):
        if not was_wrapped and len(words := reader.words(text)) <= _PARAGRAPH_WORDS:
            yield text, words
        else:
            yield from ((sentence, reader.words(sentence)) for sentence in reader.sentences(text))


def _familiarity(sentences: Sequence[Sequence[str]], seen: SeenText) -> list[float]:
    """How much each sentence of tokens is spelt like the known words, from 0 to 1.

    One sentence's figure is too noisy. So a word takes the mean of its sentences, and a sentence the median
    of its words.
    """
    familiar = cache(lambda word: seen.spelling.familiar([word]))
    shares = defaultdict(list)
    for words in sentences:
        if len(words) >= _TELLING_SENTENCE and (grams := list(chain.from_iterable(map(familiar, words)))):
            share = fmean(grams)
            for word in words:
                shares[word].append(share)
    means = {word: fmean(found) for word, found in shares.items()}
    return [median([means.get(word, 1.0) for word in words]) for words in sentences]


def _names(cut: Iterable[Cut], seen: SeenText) -> set[str]:
    """Tokens that are written as a name or a code, and never in plain lower case."""
    token, unsigned = seen.reader.token, rewriter(seen.reader.rules.unsigned)
    is_code, is_capitalised = (regex.compile(pattern).fullmatch for pattern in (CODE, CAPITALISED))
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
