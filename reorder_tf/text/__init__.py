"""Reading corpora, normalising, words and subwords."""

from reorder_tf.text.rule_table import tokenize

__all__ = ["tokenize"]
