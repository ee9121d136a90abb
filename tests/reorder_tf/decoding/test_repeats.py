import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE, Candidates
from reorder_tf.decoding.repeats import History, repeat_costs, source_repeats, without_repeats

A, B, C, D, SUFFIX = range(10, 15)
OPENS_WORD = np.arange(15) != SUFFIX
PLAIN, DOUBLED = [20, 21, 22, 23, 0, 0], [20, 21, 20, 23, 0, 0]
C_AND_D = Candidates.free(tf.constant([[C, D]]), tf.constant([[-1.0, -2.0]]))


def history_of(pieces):
    history = History(*[tf.zeros((1, 0), tf.int32)] * 2)
    for piece in pieces:
        history = history.after(tf.constant([[piece]]))
    return history


def repeats_of(source):
    return source_repeats(tf.constant([source]), limit=tf.constant([[24]]))


def costs(history, positions, looks_at, source=PLAIN):
    """The pieces that are not free."""
    attention, first = tf.one_hot([looks_at], len(source)), repeats_of(source).first
    (found,) = repeat_costs(
        history_of(history), tf.constant([positions], tf.int32), attention, first, OPENS_WORD
    )
    return {piece: round(float(cost), 3) for cost, piece in sorted(zip(found, history, strict=True)) if cost}


def test_the_first_piece_is_free():
    assert costs([], [], looks_at=0) == {}


def test_a_word_may_come_again_for_another_source_word():
    assert costs([A, B, C], [0, 1, 2], looks_at=3) == {C: 2.0}
    assert costs([A, B, C], [0, 1, 2], looks_at=0) == {A: 3.0, C: 2.0}


def test_the_cost_grows_with_the_phrase():
    assert costs([A, B, C, D, A], [0, 1, 2, 2, 0], looks_at=3)[B] == 0.6
    assert costs([A, B, C, D, A, B], [0, 1, 2, 2, 0, 1], looks_at=3)[C] == 1.2


def test_a_phrase_twice_in_a_row_costs_most():
    assert costs([A, B, A], [0, 1, 0], looks_at=1)[B] == 0.6 + 3.0 + 2.0


def test_what_the_source_repeats_is_free():
    assert costs([A], [0], looks_at=2, source=DOUBLED) == {}
    assert costs([A], [0], looks_at=0, source=DOUBLED) == {A: 5.0}


def test_a_double_letter_is_free():
    assert costs([A, SUFFIX], [1, 0], looks_at=0) == {}


@pytest.mark.parametrize(("source", "barred"), [(PLAIN, True), (DOUBLED, False)])
def test_three_pieces_come_only_as_often_as_the_sources_commonest(source, barred):
    found = without_repeats(C_AND_D, history_of([A, B, C, A, B]), tf.zeros((1, 5)), repeats_of(source))
    assert found.log_probs.numpy().tolist() == [[IMPOSSIBLE if barred else -1, -2]]


def test_a_piece_that_came_twice_costs_the_most_and_keeps_its_own_probability():
    found = without_repeats(
        C_AND_D, history_of([C, B, C]), tf.constant([[3.0, 0.5, 0.25]]), repeats_of(DOUBLED)
    )
    assert [part.numpy().tolist() for part in found[:3]] == [[[C, D]], [[-1, -2]], [[3, 0]]]
