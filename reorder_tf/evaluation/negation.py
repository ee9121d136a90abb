"""How often a negation survives translation, by the negation that a corpus shows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import re2

from reorder_tf.data.edits import tokens_of
from reorder_tf.data.minimal_pairs import negated_source
from reorder_tf.data.negation import WordPair, find_negation
from reorder_tf.data.negators import learn_negators, with_minimal_pairs
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.rules import Splitter, joined

_FEWEST, _MOST = 10, 100  # Sentences to try.


class Survival(NamedTuple):
    marker: str  # What was taken for the source's negation.
    kept: int
    total: int


def negations_kept(
    corpus: Sequence[WordPair],
    held_out: Sequence[tuple[str, str]],
    splitters: Sequence[Splitter],
    translate: Callable[[list[str]], list[str]],
) -> Survival | None:
    """None if there are too few to tell.

    It tries the `held_out` pairs that are negated, and negates the others where it can: a network loses a
    negation most where the corpus has taught it to expect none.
    """
    if not (negation := find_negation(corpus)):
        return None
    sides = zip(*with_minimal_pairs(corpus, negation), strict=True)
    patterns = list(map(re2.compile, learn_negators([list(map(tokens_of, own)) for own in sides], negation)))

    def negates(side: int, text: str) -> bool:
        return any(map(patterns[side].fullmatch, tokens_of(splitters[side].words(text))))

    sources = []
    for source, reference in held_out:
        if negates(0, source) and negates(1, reference):
            sources.append(source)
        elif not negates(0, source) and (words := negated_source(splitters[0].words(source), negation)):
            sources.append(joined(words))
    if len(sources) < _FEWEST:
        return None
    translations = translate(spread_sample(sources, len(sources), _MOST))
    kept = sum(negates(1, translation) for translation in translations)
    return Survival(str(negation.source[0].edit), kept, len(translations))
