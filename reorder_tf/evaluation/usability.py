"""What a reader gets from translations: how many are usable, and what of the source they keep.

`nearest_pairs` is what can be had without a model. One that does no better has learnt nothing useful.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from statistics import mean
from typing import NamedTuple

import numpy as np
import re2
from rapidfuzz import fuzz, process

from reorder_tf.data.minimal_pairs import negated_source
from reorder_tf.evaluation.scores import sentence_chrf
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.negators import Negating, tokens_of
from reorder_tf.lexicon.word_table import SOURCE, TARGET
from reorder_tf.preorder.orders import kendall_tau
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.sampling import batched, spread_sample
from reorder_tf.text.rule_table import tokenize
from reorder_tf.text.rules import Splitter, joined, masked

USABLE_CHRF = 0.6  # From here on, mending a translation is mostly a matter of a word or two.

_FEWEST_NEGATED, _MOST_NEGATED = 10, 100  # Sentences to try.
_PAIRS = 5000  # They are compared with all sources at once.


class Usability(NamedTuple):
    """Shares of all translations."""

    exact: float
    usable: float  # The exact ones too.
    warned: float
    unwarned: float  # Neither usable nor warned of.


def usability(translations: Sequence[str], references: Sequence[str], warnings: Sequence[str]) -> Usability:
    exact = np.array(
        [ours.strip() == theirs.strip() for ours, theirs in zip(translations, references, strict=True)]
    )
    usable = exact | (sentence_chrf(translations, references) >= USABLE_CHRF)
    warned = np.array(list(map(bool, warnings)))
    return Usability(*(float(flags.mean()) for flags in (exact, usable, warned, ~usable & ~warned)))


def spans_kept(sources: Sequence[str], translations: Sequence[str], pattern: str) -> dict[str, int]:
    """The matches of `pattern` in all sources, and those of them that stand in their translation."""
    compiled = re2.compile(pattern)
    counts = [
        (count, min(count, translation.count(span)))
        for source, translation in zip(sources, translations, strict=True)
        for span, count in Counter(masked(source, compiled)[1]).items()
    ]
    return {"total": sum(total for total, _ in counts), "kept": sum(kept for _, kept in counts)}


class Survival(NamedTuple):
    kept: int
    total: int


def negations_kept(
    lexicon: Lexicon,
    held_out: Sequence[tuple[str, str]],
    splitters: Sequence[Splitter],
    translate: Callable[[list[str]], list[str]],
) -> Survival | None:
    """How often a negation survives. None if there are too few to tell, or a side's negators are unknown.

    It tries the `held_out` pairs that are negated, and negates the others where it can: a network loses a
    negation most where the corpus has taught it to expect none.
    """

    def negating(side: int, text: str) -> Negating:
        return lexicon.negators[side].find(tokens_of(splitters[side].words(text)))

    def is_kept(source: str, translation: str) -> bool:
        """As "not valid" is by "ungültig", unless that translates an "invalid"."""
        found = negating(TARGET, translation)
        return bool(found.negators) or len(found.implicit) > len(negating(SOURCE, source).implicit)

    sources = []
    for source, reference in held_out:
        if negating(SOURCE, source).negators and negating(TARGET, reference).negators:
            sources.append(source)
        elif words := negated_source(splitters[SOURCE].words(source), lexicon):
            sources.append(joined(words))
    if len(sources) < _FEWEST_NEGATED:
        return None
    sources = spread_sample(sources, len(sources), _MOST_NEGATED)
    return Survival(sum(map(is_kept, sources, translate(sources))), len(sources))


def word_order(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    """From 0 to 100: Kendall's tau over the words that occur once on each side, where two or more do."""
    taus = []
    for hypothesis, reference in zip(hypotheses, references, strict=True):
        written, wanted = _single_words(hypothesis), _single_words(reference)
        links = [(place, wanted[word]) for word, place in written.items() if word in wanted]
        if len(links) > 1:
            taus.append(kendall_tau(list(written.values()), links))
    return 100 * mean(taus) if taus else 0.0


def _single_words(text: str) -> dict[str, int]:
    words = tokenize(text.lower())
    counts = Counter(words)
    return {word: place for place, word in enumerate(words) if counts[word] == 1}


def nearest_pairs(sources: Sequence[str], pairs: Iterable[tuple[str, str]]) -> list[tuple[str, float]]:
    """For each source, the translation of the pair whose source is most like it, and how like, up to 100."""
    nearest = [("", -1.0)] * len(sources)
    for batch in batched(progress(pairs, "Finding the nearest sentences", "pairs"), _PAIRS):
        known = [source for source, _ in batch]
        likeness = process.cdist(sources, known, scorer=fuzz.ratio, processor=str.lower, workers=-1)
        found = ((batch[row.argmax()][1], float(row.max())) for row in likeness)
        nearest = [max(both, key=itemgetter(1)) for both in zip(nearest, found, strict=True)]
    return nearest


def least_familiar(likeness: Sequence[float]) -> list[int]:
    """The quarter of the sentences that are least like the corpus, and so most like new text."""
    return sorted(range(len(likeness)), key=likeness.__getitem__)[: math.ceil(len(likeness) / 4)]
