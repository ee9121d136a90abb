from reorder_tf.data.phrase_table import PhraseTable
from reorder_tf.data.records import marked_as_synthetic
from reorder_tf.text.rule_table import splitter_for
from reorder_tf.text.subwords import START

PAIRS = [
    (["I", "saw", "the", "dog"], ["man", "sag", "ra", "didam"], [(0, 0), (1, 3), (3, 1)]),
    (["the", "dog", "ran"], ["sag", "david"], [(1, 0), (2, 1)]),
    (["a", "dog"], ["sag"], [(1, 0)]),
]


def test_each_word_gets_its_commonest_phrase_in_the_given_order():
    source, links = PhraseTable(PAIRS, splitter_for()).source_of(["Man", "sag", "ra", "didam"], [0, 3, 1, 2])
    assert source == ["I", "saw", "the", "dog"]
    assert links == [(0, 0), (1, 3), (2, 1), (3, 1)]


def test_a_neighbour_decides_between_two_meanings():
    lion = (["a", "lion"], ["shir", "nar"], [(1, 0)])
    milk = (["milk"], ["shir", "garm"], [(0, 0)])
    table = PhraseTable([lion] * 3 + [milk] * 2, splitter_for())
    meanings = [table.source_of(["shir", after], [0])[0] for after in ("nar", "garm", "other")]
    assert meanings == [["a", "lion"], ["milk"], ["a", "lion"]]


def test_a_word_of_many_phrases_is_not_dropped_because_it_often_lacks_a_link():
    linked = [([form], ["khord"], [(0, 0)]) for form in ("ate", "ate", "eats", "eaten")]
    unlinked = [(["dined"], ["khord"], [])] * 3
    assert PhraseTable(linked + unlinked, splitter_for()).source_of(["khord"], [0])[0] == ["ate"]


def test_an_unknown_word_stays():
    assert PhraseTable(PAIRS, splitter_for()).source_of(["gorbe", "david"], [0, 1])[0] == ["gorbe", "ran"]


def test_the_mark_of_a_synthetic_pair_is_read_first_and_moves_the_links():
    plain = {"source": [20, 21, 3], "orders": [1, 0, 2], "link_sources": [1], "link_targets": [0]}
    marked = {"source": [START, 20, 21, 3], "orders": [0, 2, 1, 3], "link_sources": [2], "link_targets": [0]}
    assert marked_as_synthetic(plain) == marked
