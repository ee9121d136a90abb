"""Fits a graph's output length and its `confidence` to dev pairs, with neither memory nor glossary."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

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
_CLOSE_ENOUGH, _TOO_SHORT = 0.01, 0.05  # In length ratio.
_LEAST_GAIN = 0.01  # In chrF, from 0 to 1. Chunks cost a sentence its grammar, so they must pay.

_PULL = 0.3  # Towards the prior, so that a few dev sentences cannot give wild weights.
_STEPS = 20


class _Trial(NamedTuple):
    longest_sentence: int
    penalty: float
    excess: float  # Of the translations' length over the references', as a share of that.
    translations: list[str]
    evidence: np.ndarray  # [pairs, evidence]


def tune(graph: TranslationGraph, dev: Sequence[TextPair], decoding: DecodeSettings) -> float:
    """Calibrates `graph`, sets its longest sentence, and returns the length penalty.

    Length decides the last two, being less noisy than BLEU.
    """
    usual = _PENALTIES[_FIRST] if decoding.length_penalty is None else decoding.length_penalty
    limit, *lower = [decoding.longest_sentence] if decoding.longest_sentence else graph.chunk_limits
    if not dev:
        graph.longest_sentence = limit
        return usual
    sources, references = zip(*spread_sample(dev, len(dev), TUNING_PAIRS), strict=True)

    @cache
    def tried(limit: int, penalty: float) -> _Trial:
        graph.longest_sentence = limit
        found = graph.best(tf.constant(sources), decoding.beam, penalty, network_alone=True, explain=False)
        translations = [text.decode() for text in found["translation"].numpy()]
        excess = length_ratio(translations, references) - 1
        return _Trial(limit, penalty, excess, translations, found["evidence"].numpy())

    def with_fitting_penalty(limit: int) -> _Trial:
        best, step = tried(limit, usual), _FIRST
        while decoding.length_penalty is None and abs(best.excess) > _CLOSE_ENOUGH:
            step -= int(np.sign(best.excess))
            following = tried(limit, _PENALTIES[step]) if step in range(len(_PENALTIES)) else best
            if abs(following.excess) > abs(best.excess) - _CLOSE_ENOUGH / 2:
                break
            best = following
        return best

    best = with_fitting_penalty(limit)
    chrf = sentence_chrf(best.translations, references)
    if lower and best.excess < -_TOO_SHORT:
        limit = next((limit for limit in lower if tried(limit, usual).excess > -_CLOSE_ENOUGH), lower[-1])
        cut = with_fitting_penalty(limit)
        if (cut_chrf := sentence_chrf(cut.translations, references)).mean() > chrf.mean() + _LEAST_GAIN:
            best, chrf = cut, cut_chrf
    graph.longest_sentence, penalty, *_, evidence = best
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
