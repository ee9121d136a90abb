import re

import pytest

from reorder_tf.data.edits import tokens_of
from reorder_tf.data.minimal_pairs import is_negated, negated, negated_source
from reorder_tf.data.negation import find_negation
from reorder_tf.data.negators import learn_negators
from reorder_tf.data.records import TrainingPair
from tests.negating import CORPUS, PLAIN, sentence, words

LINKS = [(0, 0), (1, 1), (2, 1)]


@pytest.fixture(scope="module")
def negation():
    return find_negation(CORPUS)


def test_a_negation_is_found_from_either_side(negation):
    turned = find_negation([pair[::-1] for pair in CORPUS])
    for word, suffixes in (negation, turned[::-1]):
        assert [str(habit.edit) for habit in word] == ["not"]
        assert {str(habit.edit) for habit in suffixes} == {"-medi", "-madi"}


def test_a_corpus_without_one_gives_none():
    assert find_negation(CORPUS[: len(PLAIN)]) is None


@pytest.mark.parametrize("verb", ["saved", "locked"])
def test_a_minimal_pair_is_what_the_language_would_say(negation, verb):
    pair = negated(TrainingPair(0, *sentence("page", "was", verb), LINKS, [[0, 2, 1]]), negation)
    assert (pair.source, pair.target) == sentence("page", "was", verb, True)
    assert (pair.links, pair.orders) == ([(0, 0), (1, 1), (2, 1), (3, 1)], [[0, 3, 1, 2]])
    assert is_negated(negation.target, pair.target)


def test_nothing_is_negated_twice_or_where_the_corpus_never_does_it(negation):
    assert negated(TrainingPair(0, *sentence("page", "was", "saved", True), LINKS, []), negation) is None
    assert negated_source(words("page file"), negation) is None


def test_negators_match_what_negates_even_in_a_new_word_and_nothing_else(negation):
    sides = [list(map(tokens_of, side)) for side in zip(*CORPUS, strict=True)]
    source, target = map(re.compile, learn_negators(sides, negation))
    assert list(filter(source.fullmatch, ["not", "note", "saved", "was"])) == ["not"]
    assert list(filter(target.fullmatch, ["silmedi", "sildi", "kaytdi", "noto"])) == ["silmedi"]
