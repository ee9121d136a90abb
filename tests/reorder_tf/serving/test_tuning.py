from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.graph.target.evidence import Evidence
from reorder_tf.serving.tuning import tune
from reorder_tf.settings import DecodeSettings


def best(text, beam, penalty, **_):
    """Writes ten words, and three more for each step of the penalty."""
    translation = tf.constant([" ".join("a" * round(10 + 10 * penalty))])
    return {
        "translation": translation,
        "evidence": tf.zeros((1, len(Evidence._fields))),
    }


@pytest.mark.parametrize(
    ("words", "given", "penalty"),
    [(16, None, 0.6), (12, None, 0.3), (5, None, 0), (22, None, 1.2), (22, 0.1, 0.1)],
)
def test_the_length_penalty_matches_the_references_unless_it_is_given(words, given, penalty):
    graph = SimpleNamespace(best=best, chunk_limits=[90])
    assert tune(graph, [("x", " ".join("a" * words))], DecodeSettings(length_penalty=given)) == penalty


REFERENCE = " ".join(f"word{number}" for number in range(20))


@pytest.mark.parametrize(
    ("written", "given", "limit"),
    [
        ({30: 20, 20: 20, 10: 20}, None, 30),  # Whole sentences are long enough.
        ({30: 12, 20: 20, 10: 25}, None, 20),
        ({30: 12, 20: 14, 10: 16}, None, 10),
        ({30: 12, 20: 12, 10: 12}, None, 30),  # Chunks do not help.
        ({15: 12}, 15, 15),
    ],
)
def test_sentences_are_cut_no_shorter_than_it_takes_to_translate_all_of_them(written, given, limit):
    def answer(*_, **__):
        words = (REFERENCE.split() * 2)[: written[graph.longest_sentence]]
        return {
            "translation": tf.constant([" ".join(words)]),
            "evidence": tf.zeros((1, len(Evidence._fields))),
        }

    graph = SimpleNamespace(best=answer, chunk_limits=[30, 20, 10])
    tune(graph, [("x", REFERENCE)], DecodeSettings(longest_sentence=given))
    assert graph.longest_sentence == limit


def test_confidence_is_fitted_to_the_chrf_of_what_the_network_translated():
    """One piece of evidence tells right from wrong, against the prior. Copied rows have no evidence."""
    wrong = 3 * np.eye(len(Evidence._fields))[0]
    right, copied = -wrong, 0 * wrong
    rows = [("yes", right), ("no", wrong), ("no", copied)] * 50
    translations, evidence = map(tf.constant, map(np.array, zip(*rows, strict=True)))
    found = {"translation": translations, "evidence": evidence}
    graph = SimpleNamespace(best=lambda *_, **__: found, chunk_limits=[90])
    tune(graph, [("x", "yes")] * len(rows), DecodeSettings(length_penalty=1))
    *weights, constant = graph.calibration.numpy()
    assert tf.sigmoid(np.dot([right, wrong], weights) + constant).numpy() == pytest.approx([1, 0], abs=0.1)
