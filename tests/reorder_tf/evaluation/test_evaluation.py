import numpy as np
import pytest

from reorder_tf.evaluation.usability import least_familiar, nearest_pairs, spans_kept
from reorder_tf.serving.tuning import calibrated


def test_calibration_finds_the_weights_that_made_the_scores():
    evidence = np.random.default_rng(0).normal(size=(2000, 2))
    chrf = 1 / (1 + np.exp(-(evidence @ [1.0, -0.5] + 0.3)))
    np.testing.assert_allclose(calibrated(evidence, chrf, (0, 0, 0)), [1, -0.5, 0.3], atol=0.02)


def test_without_dev_sentences_the_prior_stands():
    assert calibrated(np.zeros((0, 2)), np.zeros(0), (1, 2, 3)).tolist() == [1, 2, 3]


def test_the_nearest_sentence():
    nearest = nearest_pairs(["RED HAT", "a cat"], [("the cat", "Katze"), ("red hat", "Hut")])
    assert nearest == [("Hut", 100), ("Katze", pytest.approx(100 * 8 / 12))]


def test_the_least_familiar_quarter_is_rounded_up():
    assert least_familiar([90, 20, 100, 35, 60]) == [1, 3]


def test_a_span_counts_as_often_as_both_sides_have_it():
    assert spans_kept(["%s %s %d", "no"], ["%s %d %d", "%s"], "%[sd]") == {"total": 3, "kept": 2}
