"""Minimum error rate training (Och 2003): a decoder's weights, chosen for BLEU on n-best lists."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU

from pipelines.experiment.smt.climbing import climb
from reorder_tf.runtime.progress import progress

_ROUNDS = 5
_STEPS, _REACH = 2000, 0.5


class Hypothesis(NamedTuple):
    text: str
    features: tuple[float, ...]


NBest = Callable[[np.ndarray], Iterable[Sequence[Hypothesis]]]  # Weights give each sentence's, best first.


def tuned_weights(
    n_best: NBest, references: Sequence[str], start: Sequence[float], tokenize: str
) -> tuple[np.ndarray, list[float]]:
    """The best weights that were decoded with, and the BLEU of each round. The first is that of `start`."""
    metric = BLEU(tokenize=tokenize, effective_order=True)

    @cache
    def counts(text: str, reference: str) -> list[int]:
        own = metric.sentence_score(text, [reference])
        return [own.sys_len, own.ref_len, *own.counts, *own.totals]

    seen: list[dict[Hypothesis, list[int]]] = [{} for _ in references]
    tried, scores = [np.array(start, float)], list[float]()
    for done in progress(range(_ROUNDS), "Tuning", "rounds"):
        if done:
            tried.append(_best_on_lists(seen, tried[int(np.argmax(scores))]))
        best = []
        for known, found, reference in zip(seen, n_best(tried[-1]), references, strict=True):
            known |= {own: counts(own.text, reference) for own in found}
            best.append(known[found[0]])
        scores.append(_bleu(np.array(best)))
    return tried[int(np.argmax(scores))], scores


def _best_on_lists(lists: Sequence[dict[Hypothesis, list[int]]], weights: np.ndarray) -> np.ndarray:
    # A short list is filled up with its own hypotheses: [sentence, hypothesis, feature or count].
    longest = max(map(len, lists))
    features = np.array([np.resize([one.features for one in own], (longest, len(weights))) for own in lists])
    counts = np.array([np.resize(list(own.values()), (longest, 10)) for own in lists])

    def bleu_with(weights: np.ndarray) -> float:
        return _bleu(counts[np.arange(len(lists)), (features @ weights).argmax(1)])

    return climb(bleu_with, weights, np.full(len(weights), _REACH), _STEPS)


def _bleu(counts: np.ndarray) -> float:
    written, wanted, *ngrams = counts.sum(0).tolist()
    return BLEU.compute_bleu(ngrams[:4], ngrams[4:], written, wanted, "exp").score
