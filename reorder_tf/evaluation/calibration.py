"""Fits the weights that turn the evidence about a translation into the chrF to expect."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import CHRF

_PULL = 0.3  # Towards the prior, so that a few dev sentences cannot give wild weights.
_STEPS = 20


def sentence_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> np.ndarray:
    """From 0 to 1."""
    metric = CHRF()
    pairs = zip(hypotheses, references, strict=True)
    return np.array(
        [metric.sentence_score(hypothesis, [reference]).score / 100 for hypothesis, reference in pairs]
    )


def calibrated(evidence: np.ndarray, chrf: np.ndarray, prior: Sequence[float]) -> np.ndarray:
    """Logistic regression from `evidence` [rows, n] to `chrf` [rows]. Gives n weights and a constant."""
    inputs = np.pad(evidence.astype(float), ((0, 0), (0, 1)), constant_values=1)
    pull = np.array([_PULL] * evidence.shape[1] + [_PULL / 10])
    weights = np.array(prior, float)
    for _ in range(_STEPS):
        expected = 1 / (1 + np.exp(-inputs @ weights))
        # A quarter bounds the logistic's slope, so no step overshoots.
        weights -= np.linalg.solve(
            inputs.T @ inputs / 4 + np.diag(pull), inputs.T @ (expected - chrf) + pull * (weights - prior)
        )
    return weights.astype(np.float32)
