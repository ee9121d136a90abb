from itertools import pairwise

import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.decoding.beam_search import BeamSearch, Request, Vocabulary
from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.models.inputs import SourceInputs
from reorder_tf.text.piece_table import PieceTable
from reorder_tf.text.subwords import CLOSE_TAG, COPY_SPACED, END, OPEN_TAG, PAD, START

SIZE, WORD = 40, 10
SHORT, MIDDLE, LONG = (11, END), (12, 13, END), (14, 15, 16, 17, END)
SHARES = {SHORT: 0.5, MIDDLE: 0.3, LONG: 0.2}


class Bigrams:
    """A network that goes by the last piece alone, and attends to WORD."""

    def __init__(self, shares):
        self.log_probs = np.log(shares, dtype=np.float32)

    def start(self, inputs):
        return [], []

    def step(self, last, states, contexts, sentence, source):
        return tf.gather(self.log_probs, last), tf.cast(source == WORD, tf.float32), []


def forgetful():
    """Writes WORD and then wants to end, whatever it was given to copy."""
    shares = np.full((SIZE, SIZE), 1e-6)
    shares[:, WORD + 1 :], shares[:, END] = 0.1 / (SIZE - WORD - 1), 0.9
    shares[START] = np.where(np.arange(SIZE) == WORD, 1, 1e-6)
    return Bigrams(shares)


def three_ways():
    """Writes each translation of SHARES with its share."""
    shares = np.full((SIZE, SIZE), 1e-9)
    for pieces, share in SHARES.items():
        shares[START, pieces[0]] = share
        for last, following in pairwise(pieces):
            shares[last, following] = 1
    return Bigrams(shares)


def search(network, source, beam, length_penalty=1.0, n_best=1, table=None):
    """The translations of one sentence, best first, and their log probabilities."""
    source, one = tf.constant([[*source, END]]), tf.constant([1])
    copied, order = (source < WORD) & (source != END), tf.range(source.shape[1])[None]
    request = Request(
        SourceInputs(source, order), copied, copied, beam * one, length_penalty * tf.ones(1), n_best * one
    )
    banned = np.where(np.arange(SIZE) < WORD, IMPOSSIBLE, 0).astype(np.float32)
    found = BeamSearch(network, Vocabulary(banned, np.ones(SIZE, bool)), table, request).run(n_best)
    return [tuple(np.trim_zeros(pieces)) for pieces in found.pieces[0].numpy()], found.total[0].numpy()


@pytest.mark.parametrize("beam", [1, 5])
@pytest.mark.parametrize("spans", [[], [COPY_SPACED], [OPEN_TAG, COPY_SPACED, CLOSE_TAG]])
def test_forgotten_spans_follow_the_translation_with_no_made_up_words(eagerly, spans, beam):
    translations, _ = search(forgetful(), [WORD, *spans], beam)
    assert translations == [(WORD, *spans, END)]


@pytest.mark.parametrize(
    ("length_penalty", "ranked"),
    [
        (0.0, [SHORT, MIDDLE, LONG]),  # -0.69, -1.20, -1.61
        (1.0, [LONG, SHORT, MIDDLE]),  # -1.61 / 5, -0.69 / 2, -1.20 / 3
        (2.0, [LONG, MIDDLE, SHORT]),  # -1.61 / 25, -1.20 / 9, -0.69 / 4
    ],
)
def test_the_length_penalty_ranks_the_n_best(eagerly, length_penalty, ranked):
    translations, totals = search(three_ways(), [WORD], 3, length_penalty, n_best=3)
    assert translations == ranked
    assert np.exp(totals) == pytest.approx([SHARES[pieces] for pieces in ranked])


def test_an_omission_lowers_the_rank_and_not_the_probability(eagerly):
    overlooked = np.arange(SIZE) == WORD + 1
    usual = np.where(overlooked, MIDDLE[0], PAD)[:, None].astype(np.int32)
    table = PieceTable(usual, shares=None, copies=None, need=overlooked.astype(np.float32))
    translations, totals = search(three_ways(), [WORD, WORD + 1], 3, 0.0, n_best=3, table=table)
    assert translations == [MIDDLE, SHORT, LONG]
    assert np.exp(totals) == pytest.approx([0.3, 0.5, 0.2])
