"""How well translations follow their references' word order, whatever else they get wrong."""

from collections import Counter
from collections.abc import Sequence
from statistics import mean

from reorder_tf.preorder.orders import kendall_tau
from reorder_tf.text.rule_table import tokenize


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
