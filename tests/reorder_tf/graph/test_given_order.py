import tensorflow as tf

from reorder_tf.graph.preorder import GivenOrder


def test_words_take_their_given_places_but_stay_in_their_sentence():
    given, words = GivenOrder(), tf.ragged.constant([list("abc"), list("de"), list("fg")])
    given.set([[2, 0, 1], [3, 0, 2, 1]])  # The second row holds two sentences.
    assert given(words, words.values).numpy().tolist() == [1, 2, 0, 3, 4, 6, 5]
