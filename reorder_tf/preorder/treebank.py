"""Moved to `reorder_tf.preorder.tagger`."""

from reorder_tf.preorder.tagger import read_treebank

__all__ = ["read_treebank"]
