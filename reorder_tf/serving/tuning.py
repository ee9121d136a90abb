"""Fits a graph's length penalty and its `confidence` to dev pairs, with neither memory nor glossary."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import tensorflow as tf

from reorder_tf.evaluation.scores import length_ratio, sentence_chrf
from reorder_tf.graph.additions import TextPair
from reorder_tf.graph.target.evidence import PRIOR
from reorder_tf.graph.translation import TranslationGraph
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.settings import DecodeSettings

TUNING_PAIRS = 1000
_PENALTIES = (0.0, 0.3, 0.6, 0.9, 1.2, 1.5)
_FIRST = 2
_CLOSE_ENOUGH = 0.01  # In length ratio.

_PULL = 0.3  # Towards the prior, so that a few dev sentences cannot give wild weights.
_STEPS = 20


def tune(graph: TranslationGraph, dev: Sequence[TextPair], decoding: DecodeSettings) -> float:
    """Calibrates `graph`, and returns the length penalty. Length decides it, being less noisy than BLEU."""
    given = decoding.length_penalty
    if not dev:
        return _PENALTIES[_FIRST] if given is None else given
    sources, references = zip(*spread_sample(dev, len(dev), TUNING_PAIRS), strict=True)

    @cache
    def answers(penalty: float) -> tuple[list[str], dict[str, tf.Tensor]]:
        found = graph.best(tf.constant(sources), decoding.beam, penalty, network_alone=True, explain=False)
        return [text.decode() for text in found["translation"].numpy()], found

    def excess(step: int) -> float:
        return length_ratio(answers(_PENALTIES[step])[0], references) - 1

    step = _FIRST
    while given is None and abs(excess(step)) > _CLOSE_ENOUGH:
        following = step - int(np.sign(excess(step)))
        exists = following in range(len(_PENALTIES))
        if not exists or abs(excess(following)) > abs(excess(step)) - _CLOSE_ENOUGH / 2:
            break
        step = following
    penalty = _PENALTIES[step] if given is None else given

    translations, found = answers(penalty)
    chrf, evidence = sentence_chrf(translations, references), found["evidence"].numpy()
    by_network = np.any(evidence != 0, axis=1)
    graph.calibration = tf.constant(calibrated(evidence[by_network], chrf[by_network], PRIOR), tf.float32)
    return penalty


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
