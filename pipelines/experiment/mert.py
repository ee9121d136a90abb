"""Minimum error rate training (Och 2003): a decoder's weights, chosen for BLEU on n-best lists."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU

from reorder_tf.runtime.progress import progress

_ROUNDS = 5
_STEPS, _REACH = 2000, 0.5

_LAST_STEP = 0.05  # As a share of the first.


class Hypothesis(NamedTuple):
    text: str
    features: tuple[float, ...]


NBest = Callable[[np.ndarray], Iterable[Sequence[Hypothesis]]]  # Decodes with the given weights.


def tuned_weights(
    n_best: NBest, references: Sequence[str], start: Sequence[float], tokenize: str
) -> tuple[np.ndarray, list[float]]:
    """Returns the best weights that were tried, and each round's BLEU. The first round uses `start`."""
    metric = BLEU(tokenize=tokenize, effective_order=True)

    @cache
    def counts(text: str, reference: str) -> list[int]:
        scored = metric.sentence_score(text, [reference])
        return [scored.sys_len, scored.ref_len, *scored.counts, *scored.totals]

    seen: list[dict[Hypothesis, list[int]]] = [{} for _ in references]
    tried, scores = [np.array(start, float)], list[float]()
    for done in progress(range(_ROUNDS), "Tuning", "rounds"):
        if done:
            tried.append(_best_on_lists(seen, tried[int(np.argmax(scores))]))
        best = []
        for known, found, reference in zip(seen, n_best(tried[-1]), references, strict=True):
            known |= {hypothesis: counts(hypothesis.text, reference) for hypothesis in found}
            best.append(known[found[0]])
        scores.append(_bleu(np.array(best)))
    return tried[int(np.argmax(scores))], scores


def _best_on_lists(lists: Sequence[dict[Hypothesis, list[int]]], weights: np.ndarray) -> np.ndarray:
    # A short list repeats its hypotheses, to fill the shape [sentence, hypothesis, feature or count].
    longest = max(map(len, lists))
    features = np.array([np.resize([one.features for one in row], (longest, len(weights))) for row in lists])
    counts = np.array([np.resize(list(row.values()), (longest, 10)) for row in lists])

    def bleu_with(weights: np.ndarray) -> float:
        return _bleu(counts[np.arange(len(lists)), (features @ weights).argmax(1)])

    return climb(bleu_with, weights, np.full(len(weights), _REACH), _STEPS)


def _bleu(counts: np.ndarray) -> float:
    written, wanted, *ngrams = counts.sum(0).tolist()
    return BLEU.compute_bleu(ngrams[:4], ngrams[4:], written, wanted, "exp").score


def climb(
    score: Callable[[np.ndarray], float], weights: np.ndarray, reach: np.ndarray, steps: int
) -> np.ndarray:
    """Maximises `score` by keeping each random step that gains. The steps start at `reach`, and shrink."""
    random, best = np.random.default_rng(0), score(weights)
    for share in np.geomspace(1, _LAST_STEP, steps):
        moved = weights + share * reach * random.standard_normal(len(weights))
        if (found := score(moved)) > best:
            weights, best = moved, found
    return weights
