"""Finds the sentences that are in another language, whose commonest words would be chosen first of all."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain
from statistics import fmean, median

from reorder_tf.selection.seen_text import SeenText

# Among four corpora, another subject had a familiarity of 0.57 or more, and another language 0.28 at most.
_LEAST_FAMILIAR = 0.45
_TELLING_SENTENCE, _TELLING_VOCABULARY = 3, 600  # Fewer words show little of how a language is spelt.


def find_foreign(sentences: Sequence[Sequence[str]], seen: SeenText) -> tuple[list[bool], bool]:
    """Whether each is foreign among these `sentences` of tokens, and whether they all seem so."""
    familiarity = _familiarity(sentences, seen)
    least, usual = _LEAST_FAMILIAR * min(len(seen.words) / _TELLING_VOCABULARY, 1), median(familiarity or [1])
    return [own < least * usual for own in familiarity], usual < least


def _familiarity(sentences: Sequence[Sequence[str]], seen: SeenText) -> list[float]:
    """The share of letter 4-grams that known words hold.

    One sentence's share is too noisy. So a word takes that of all its sentences, and a sentence its words'.
    """
    grams, company = cache(seen.familiar_grams), defaultdict(list)
    for words in sentences:
        if len(words) >= _TELLING_SENTENCE and (found := list(chain.from_iterable(map(grams, words)))):
            share = sum(found) / len(found)
            for word in words:
                company[word].append(share)
    shares = {word: fmean(own) for word, own in company.items()}
    return [median([shares.get(word, 1.0) for word in words]) for words in sentences]
