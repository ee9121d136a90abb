import random

import numpy as np
import pytest

from reorder_tf.align import align, error_rate
from reorder_tf.align.symmetrize import symmetrized


@pytest.mark.parametrize("method", ["eflomal", "ibm4", "hmm", "fast_align"])
def test_each_aligner_finds_a_cipher_with_its_last_word_moved_first(method):
    draw = random.Random(0)
    sources = [draw.sample("abcdefghijklmnop", 4) for _ in range(300)]
    targets = [[f"x{word}" for word in (words[3], *words[:3])] for words in sources]
    truth = [[(0, 1), (1, 2), (2, 3), (3, 0)]] * 300
    assert error_rate(align(sources, targets, method=method), truth, truth) < 0.05


@pytest.mark.parametrize(
    ("how", "links"),
    [
        ("intersection", [(0, 0)]),
        ("grow-diag", [(0, 0), (1, 1)]),
        ("grow-diag-final-and", [(0, 0), (1, 1), (3, 3)]),
        ("union", [(0, 0), (1, 1), (3, 0), (3, 3)]),
    ],
)
def test_symmetrisation_by_hand(how, links):
    forward, reverse = np.diag([True, True, False, True]), np.diag([True, False, False, False])
    reverse[3, 0] = True
    assert symmetrized(forward, reverse, how) == links
