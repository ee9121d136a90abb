from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter


def known_from(*words):
    return learn_known_words([([word], ["casa"]) for word in words], Splitter(rules_for()))


def test_a_fine_tuning_makes_a_rare_word_familiar_but_not_by_replaying_it():
    parent, child = known_from("hut", "barn", "home", "home"), known_from("hut", "barn", "barn", "barn")
    assert parent.merged(child).translated == {"hut": 1, "barn": 3, "home": 2}


def test_past_the_limit_the_rarest_words_are_forgotten(monkeypatch):
    monkeypatch.setattr("reorder_tf.text.known_words.MOST_WORDS", 4)
    rare = ["casa", *(first + second for first in "abcde" for second in "xyz")]
    known = known_from("hut", "hut", "barn", "barn", "home", "home", *rare, "home")
    assert known.translated == {"hut": 2, "barn": 2, "home": 3} and not known.kept
