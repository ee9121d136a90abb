import pytest
from hypothesis import given
from hypothesis import strategies as st

from reorder_tf.preorder import heuristic_order, score_orders


def test_the_papers_case_takes_the_lower_middle_link():
    # Word 0 is linked to 1, 3, 5 and 7, so it stands at 3: between the words at 2 and 4.
    assert heuristic_order(3, [(0, 1), (0, 3), (0, 5), (0, 7), (1, 4), (2, 2)]) == [2, 0, 1]


def test_an_unlinked_word_stands_midway_between_its_neighbours():
    assert heuristic_order(4, [(0, 6), (2, 0), (3, 2)]) == [2, 3, 1, 0]


def test_a_taken_position_sends_a_word_left_unless_stable():
    assert heuristic_order(2, [(0, 1), (1, 1)]) == [1, 0]
    assert heuristic_order(2, [(0, 1), (1, 1)], stable=True) == [0, 1]


def test_a_sentence_without_links_keeps_its_order():
    assert heuristic_order(3, []) == [0, 1, 2]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 9))), st.booleans())
def test_every_heuristic_order_is_a_permutation(links, stable):
    assert sorted(heuristic_order(8, links, stable)) == list(range(8))


def test_scores_by_hand():
    links = [[(0, 0), (1, 1), (2, 2)]]
    assert score_orders([[0, 1, 2]], links) == (1, 1)
    # One of three pairs is inverted, and three of four joints are broken.
    assert score_orders([[0, 2, 1]], links) == pytest.approx((2 / 3, 1 / 4))
