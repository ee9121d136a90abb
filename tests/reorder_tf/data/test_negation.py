from itertools import product

import pytest

from reorder_tf.data.minimal_pairs import is_negated, negated, negated_source
from reorder_tf.data.negation import find_negation
from reorder_tf.data.records import TrainingPair

# A made-up target language, which negates its verb with one of two suffixes.
NOUNS = {"page": "sapa", "file": "doya", "user": "kuli", "link": "bago", "form": "yapi", "note": "noto"}
AUXILIARIES = ("was", "is", "got", "seems")
STEMS = {"saved": "kayt", "moved": "tash", "sent": "yoll", "shown": "gost", "locked": "kilit", "used": "kull"}
LINKS = [(0, 0), (1, 1), (2, 1)]


def words(text):
    return [" " + word for word in text.split()]


def sentence(noun, auxiliary, verb, is_negative=False):
    suffix = ("me" if len(verb) % 2 else "ma") * is_negative + "di"
    return words(f"{noun} {auxiliary} {'not' * is_negative} {verb}"), words(
        f"{NOUNS[noun]} {STEMS[verb]}{suffix}"
    )


PLAIN = list(product(NOUNS, AUXILIARIES, STEMS))
CORPUS = [sentence(*parts) for parts in PLAIN] + [sentence(*parts, True) for parts in PLAIN[::5]]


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
