import pytest

from reorder_tf import InputError
from reorder_tf.align import error_rate
from reorder_tf.align.links import parse_links, read_linked


def test_possible_links_are_told_from_sure_ones():
    assert parse_links("1?0 0-0 2p1", "here") == ([(0, 0)], [(0, 0), (1, 0), (2, 1)])


def test_error_rate_by_hand():
    # One of two sure links is found, and two of three guesses are allowed: 1 - (1 + 2) / (3 + 2).
    assert error_rate([[(0, 0), (1, 2), (2, 0)]], [[(0, 0), (1, 1)]], [[(1, 2)]]) == pytest.approx(0.4)


def test_giza_links_count_from_one(write):
    giza = write("A3.final", ["# Sentence pair (1)", "x y z", "NULL ({ 2 }) a ({ 3 }) b ({ 1 })"])
    assert list(read_linked(write("text", ["a b"]), giza)) == [(["a", "b"], [(0, 2), (1, 0)])]


@pytest.mark.parametrize(
    ("links", "message"),
    [
        (["0-0", "2-0"], "links, line 2: link 2-0 is out of range"),
        (["0-0", "0:1"], "links, line 2: '0:1' is not a link"),
        (["0-0"], "text has 2 lines but .*links has 1 lines"),
    ],
)
def test_bad_links_name_the_file_and_line(write, links, message):
    with pytest.raises(InputError, match=message):
        list(read_linked(write("text", ["a b", "c d"]), write("links", links)))
