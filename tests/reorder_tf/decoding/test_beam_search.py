from itertools import pairwise

import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.decoding.beam_search import BeamSearch, Forced, SearchBatch, TargetPieces
from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.decoding.guidance import Guide
from reorder_tf.decoding.ranking import best_of
from reorder_tf.decoding.selection import Options
from reorder_tf.decoding.stems import spelling_of
from reorder_tf.models.network import SourceInputs
from reorder_tf.text.piece_table import PieceTable
from reorder_tf.text.subwords import (
    CLOSE_TAG,
    COPY_SPACED,
    END,
    HINTED,
    OPEN_TAG,
    OPTIONAL,
    PAD,
    REQUIRED,
    START,
)

SIZE, WORD = 40, 10
SHORT, MIDDLE, LONG = (11, END), (12, 13, END), (14, 15, 16, 17, END)
SHARES = {SHORT: 0.5, MIDDLE: 0.3, LONG: 0.2}
SPELLED = {20: " Ko", 21: "rb", 22: " kor", 23: "be", 24: " Wäschekorb"}
SURFACES = [SPELLED.get(piece, " x") for piece in range(SIZE)]


class Bigrams:
    """A network that goes by the last piece alone, and attends to WORD."""

    def __init__(self, shares):
        self.log_probs = np.log(shares, dtype=np.float32)

    def start(self, inputs):
        return inputs.source, []

    def step(self, last, states, source, sentence):
        return tf.gather(self.log_probs, last), tf.cast(tf.gather(source, sentence) == WORD, tf.float32), []


def forgetful():
    """Writes WORD and then wants to end, whatever it was given to copy."""
    shares = np.full((SIZE, SIZE), 1e-6)
    shares[:, WORD + 1 :], shares[:, END] = 0.1 / (SIZE - WORD - 1), 0.9
    shares[START] = np.where(np.arange(SIZE) == WORD, 1, 1e-6)
    return Bigrams(shares)


def reciting(*translations):
    """Writes each of some pieces with its share."""
    shares = np.full((SIZE, SIZE), 1e-9)
    for pieces, share in translations:
        for last, following in pairwise((START, *pieces)):
            shares[last, following] += share
    return Bigrams(shares / shares.sum(1, keepdims=True))


def search(
    network,
    source,
    beam,
    length_penalty=1.0,
    n_best=1,
    table=None,
    stem=None,
    forced=None,
    guide=None,
    floor=IMPOSSIBLE,
):
    """The translations of one sentence, best first, and their log probabilities."""
    source, one = tf.constant([[*source, END]]), tf.constant([1])
    copied, order = (source < WORD) & (source != END), tf.range(source.shape[1])[None]
    stems = None if stem is None else tf.fill(source.shape, stem)
    request = SearchBatch(SourceInputs(source, order), copied, copied, stems, guide)
    options = Options(beam * one, length_penalty * tf.ones(1), n_best * one)
    banned = np.where(np.arange(SIZE) < WORD, IMPOSSIBLE, 0).astype(np.float32)
    vocabulary = TargetPieces(banned, np.ones(SIZE, bool), spelling_of(SURFACES))
    forced = forced and Forced(tf.constant([forced]), tf.constant([floor]))
    ended = BeamSearch(network, vocabulary, table, request).run(0 * one, options, forced)
    if not len(ended.total):
        return [], []
    found, _ = best_of(ended, options.length_penalty, n_best)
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
    translations, totals = search(reciting(*SHARES.items()), [WORD], 3, length_penalty, n_best=3)
    assert translations == ranked
    assert np.exp(totals) == pytest.approx([SHARES[pieces] for pieces in ranked])


def test_an_omission_lowers_the_rank_and_not_the_probability(eagerly):
    overlooked = np.arange(SIZE) == WORD + 1
    usual = np.where(overlooked, MIDDLE[0], PAD)[:, None].astype(np.int32)
    table = PieceTable(usual, shares=None, copies=None, need=overlooked.astype(np.float32))
    translations, totals = search(reciting(*SHARES.items()), [WORD, WORD + 1], 3, 0.0, n_best=3, table=table)
    assert translations == [MIDDLE, SHORT, LONG]
    assert np.exp(totals) == pytest.approx([0.3, 0.5, 0.2])


def test_a_forced_piece_is_written_where_it_fits_however_unlikely_it_is(eagerly):
    network = reciting(((11, 12, 13, END), 1.0), ((11, 12, 30, 13, END), 1e-4))
    assert search(network, [WORD], 2, forced=[PAD, PAD])[0] == [(11, 12, 13, END)]
    assert search(network, [WORD], 2, forced=[31, 30])[0] == [(11, 12, 30, 13, END)]


def test_a_forced_search_gives_up_what_falls_under_its_floor(eagerly):
    network = reciting(((11, 12, END), 1.0), ((11, 30, 12, END), 1e-4))  # The second has a total of -9.2.
    assert search(network, [WORD], 2, forced=[30], floor=-9.5)[0] == [(11, 30, 12, END)]
    assert search(network, [WORD], 2, forced=[30], floor=-9.0)[0] == []


def test_a_greedy_search_gets_round_a_repeat(eagerly):
    shares = np.full((SIZE, SIZE), 1e-9)
    shares[START, 11], shares[11, 11], shares[11, 12], shares[12, END] = 1, 0.6, 0.4, 1
    assert search(Bigrams(shares), [WORD], 1)[0] == [(11, 12, END)]


@pytest.mark.parametrize("beam", [1, 3])
def test_a_forgotten_stem_is_written_unless_its_hint_is_optional(eagerly, beam):
    required, optional = ([WORD, HINTED + 11, factor + 20, factor + 21] for factor in (REQUIRED, OPTIONAL))
    assert search(forgetful(), required, beam, stem="korb")[0] == [(WORD, 20, 21, END)]
    assert search(forgetful(), optional, beam, stem="")[0] == [(WORD, END)]


@pytest.mark.parametrize("pieces", [(22, 23, END), (24, END)], ids=["inflected", "in a compound"])
def test_a_stem_counts_in_whatever_pieces(eagerly, pieces):
    source = [WORD, HINTED + 11, REQUIRED + 20, REQUIRED + 21]
    assert search(reciting((pieces, 1.0)), source, 2, stem="korb")[0] == [pieces]


def test_a_term_that_is_used_twice_is_written_twice(eagerly):
    term = [HINTED + 11, REQUIRED + 20, REQUIRED + 21]
    (pieces,), _ = search(reciting(((24, END), 1.0)), [WORD, *term, *term], 2, stem="korb")
    assert "".join(SURFACES[piece] for piece in pieces).lower().count("korb") == 2


@pytest.mark.parametrize(
    ("weight", "shared", "best"), [(0.5, [1.0, 0], LONG), (0.01, [1.0, 0], SHORT), (1.0, [0, 1.0], SHORT)]
)
def test_a_close_match_is_followed_unless_it_lacks_the_word_attended_to(eagerly, weight, shared, best):
    guide = Guide(tf.constant([[LONG]]), tf.fill((1, 1, len(LONG)), weight), tf.constant([[shared]]))
    translations, totals = search(reciting(*SHARES.items()), [WORD], 3, length_penalty=0, guide=guide)
    assert translations == [best]
    assert np.exp(totals) == pytest.approx([SHARES[best]], abs=1e-3)  # The network's own.


def test_a_search_ends_though_a_stem_cannot_be_written(eagerly):
    (pieces,), _ = search(forgetful(), [HINTED + WORD, REQUIRED + 20], 1, stem="korb")
    assert pieces[-1] == END
