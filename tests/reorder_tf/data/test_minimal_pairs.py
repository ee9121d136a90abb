import pytest

from reorder_tf.data.minimal_pairs import negated, negated_source
from reorder_tf.data.records import TrainingPair
from tests.negating import PLAIN, corpus, lexicon_of, sentence, words


def pair_of(parts, language, is_negative=False):
    return sentence(parts, "en", is_negative), sentence(parts, language, is_negative)


@pytest.mark.parametrize("language", ["tr", "cs", "ru"])
def test_a_minimal_pair_is_what_the_language_would_say(language):
    lexicon = lexicon_of(corpus("en", language))
    made = {}
    for parts in PLAIN:
        source, target = pair_of(parts, language)
        if pair := negated(TrainingPair(0, source, target, [(3, len(target) - 1)], []), lexicon):
            made[parts] = pair.source, pair.target
    assert len(made) > len(PLAIN) / 4
    assert made == {parts: pair_of(parts, language, True) for parts in made}


def test_links_and_orders_make_room_for_the_new_word():
    links, order = [(0, 0), (1, 1), (2, 2), (3, 2)], [0, 1, 3, 2]
    pair = negated(TrainingPair(0, *pair_of(PLAIN[0], "tr"), links, [order]), lexicon_of(corpus("en", "tr")))
    assert (pair.links, pair.orders) == ([*links, (4, 2)], [[0, 1, 4, 2, 3]])


def test_nothing_is_negated_twice_or_where_the_corpus_never_does_it():
    lexicon = lexicon_of(corpus("en", "tr"))
    assert negated_source(words("this file was saved"), lexicon) == words("this file was not saved")
    assert negated_source(words("this file was not saved"), lexicon) is None
    assert negated_source(words("this file"), lexicon) is None
