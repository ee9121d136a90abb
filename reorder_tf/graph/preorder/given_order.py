"""Moved to the package."""

from reorder_tf.graph.preorder import GivenOrder

__all__ = ["GivenOrder"]
