import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.decoding.beam_search import BeamSearch, Request, Vocabulary
from reorder_tf.decoding.offers import IMPOSSIBLE
from reorder_tf.text.subwords import CARRY_SPACED, CLOSE_TAG, END, OPEN_TAG, START

SIZE, WORD = 40, 10


class Forgetful:
    """A network that writes WORD and then wants to end, whatever it was given to carry."""

    def start(self, source, order):
        return [], []

    def step(self, last, states, contexts, sentence, source):
        shares = np.full((SIZE, SIZE), 1e-6, np.float32)
        shares[:, WORD + 1 :], shares[:, END] = 0.1 / (SIZE - WORD - 1), 0.9
        shares[START] = np.where(np.arange(SIZE) == WORD, 1, 1e-6)
        return tf.gather(np.log(shares), last), tf.cast(source == WORD, tf.float32), []


@pytest.mark.parametrize("beam", [1, 5])
@pytest.mark.parametrize("spans", [[], [CARRY_SPACED], [OPEN_TAG, CARRY_SPACED, CLOSE_TAG]])
def test_forgotten_spans_follow_the_translation_with_no_made_up_words(eagerly, spans, beam):
    source = tf.constant([[WORD, *spans, END]])
    carried, one = (source != WORD) & (source != END), tf.constant([1])
    request = Request(source, tf.range(len(spans) + 2)[None], carried, carried, beam * one, tf.ones(1), one)
    banned = np.where(np.arange(SIZE) < WORD, IMPOSSIBLE, 0).astype(np.float32)
    found = BeamSearch(Forgetful(), Vocabulary(banned, np.ones(SIZE, bool)), None, request).run(1)
    assert np.trim_zeros(found.pieces[0, 0].numpy()).tolist() == [WORD, *spans, END]
