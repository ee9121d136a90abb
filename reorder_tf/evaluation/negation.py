"""How often a negation survives translation."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reorder_tf.data.minimal_pairs import negated_source
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.negators import tokens_of
from reorder_tf.lexicon.word_table import SOURCE, TARGET
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.rules import Splitter, joined

_FEWEST_NEGATED, _MOST_NEGATED = 10, 100  # Sentences to try.


class Survival(NamedTuple):
    kept: int
    total: int


def negations_kept(
    lexicon: Lexicon,
    held_out: Sequence[tuple[str, str]],
    splitters: Sequence[Splitter],
    translate: Callable[[list[str]], list[str]],
) -> Survival | None:
    """None if there are too few to tell, or if a side's negators are unknown.

    It tries the `held_out` pairs that are negated, and negates the others where it can: a network loses a
    negation most where the corpus has taught it to expect none.
    """

    def negates(side: int, text: str) -> bool:
        return lexicon.negators[side].negates(tokens_of(splitters[side].words(text)))

    sources = []
    for source, reference in held_out:
        if negates(SOURCE, source) and negates(TARGET, reference):
            sources.append(source)
        elif words := negated_source(splitters[SOURCE].words(source), lexicon):
            sources.append(joined(words))
    if len(sources) < _FEWEST_NEGATED:
        return None
    translations = translate(spread_sample(sources, len(sources), _MOST_NEGATED))
    return Survival(sum(negates(TARGET, translation) for translation in translations), len(translations))
