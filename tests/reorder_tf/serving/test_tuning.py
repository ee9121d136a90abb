from types import SimpleNamespace

import pytest
import tensorflow as tf

from reorder_tf.graph.target.evidence import PRIOR, Evidence
from reorder_tf.serving.tuning import tune
from reorder_tf.settings import DecodeSettings


def best(text, beam, penalty):
    """Writes ten words, and three more for each step of the penalty."""
    translation = tf.constant([" ".join("a" * round(10 + 10 * penalty))])
    return {
        "translation": translation,
        "origin": tf.constant(["memory"]),
        "evidence": tf.ones((1, len(Evidence._fields))),
    }


@pytest.mark.parametrize(
    ("words", "given", "penalty"),
    [(16, None, 0.6), (12, None, 0.3), (5, None, 0), (22, None, 1.2), (22, 0.1, 0.1)],
)
def test_the_length_penalty_matches_the_references_unless_it_is_given(words, given, penalty):
    graph = SimpleNamespace(best=best, calibration=tf.Variable(PRIOR))
    assert tune(graph, [("x", " ".join("a" * words))], DecodeSettings(length_penalty=given)) == penalty
