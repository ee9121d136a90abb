"""Reading corpora, normalising, words and subwords."""

from reorder_tf.text.languages import tokenize

__all__ = ["tokenize"]
