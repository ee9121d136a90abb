from collections import Counter

import numpy as np
import pytest

from reorder_tf.align.pairing.aligner import Sentence, align_sentences
from reorder_tf.align.pairing.evidence import Meanings
from reorder_tf.align.pairing.lattice import SHAPES, Band, Gaps, search


def paths(band, scores, single, cell):
    """Each path to `cell`, as its weight and its beads."""
    if cell == (0, 0):
        yield 0.0, ()
    for shape, step in enumerate([*SHAPES.tolist(), (1, 0), (0, 1)]):
        if min(start := (cell[0] - step[0], cell[1] - step[1])) >= 0:
            score = scores[shape, band.index(*np.array(cell))] if all(step) else single
            for weight, beads in paths(band, scores, single, start):
                yield weight + score, beads + ((*start, *cell),) * all(step)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_search_agrees_with_counting_every_path(seed):
    band = Band.through(np.array([(0, 0), (4, 3)]), 10)
    scores = np.random.default_rng(seed).normal(0, 3, (len(SHAPES), len(band.i)))
    total, weights = 0, Counter()
    for weight, beads in paths(band, scores, -2, (4, 3)):
        total += np.exp(weight)
        weights.update(dict.fromkeys(beads, np.exp(weight)))
    beads, log_odds = search(band, scores, Gaps(-2, -np.inf, 0))
    found = dict(zip(map(tuple, np.hstack(beads[:2]).tolist()), beads.probabilities, strict=True))
    assert log_odds == pytest.approx(np.log(total))
    assert found
    assert found == pytest.approx(
        {bead: weight / total for bead, weight in weights.items() if weight > total / 2}
    )


def test_a_transposed_band_has_the_same_cells():
    band = Band.through(np.array([(3, 5), (20, 22), (21, 90), (80, 100)]), 4)
    turned = band.transposed
    assert sorted(zip(band.i, band.j, strict=True)) == sorted(zip(turned.j, turned.i, strict=True))


def test_sentence_vectors_tell_what_nothing_else_can():
    kept = [n for n in range(40) if n != 19]
    lengths = [10, 40, 90] * 6 + [20] * 7 + [90, 10, 40] * 5
    texts = ["a" * length for length in lengths], ["б" * lengths[n] for n in kept]
    sides = tuple(list(map(Sentence, side)) for side in texts)
    right = [(range(n, n + 1), range(place, place + 1)) for place, n in enumerate(kept)]
    assert align_sentences([sides]) != [right]
    assert align_sentences([sides], [Meanings([np.eye(40), np.eye(40)[kept]], texts)]) == [right]
