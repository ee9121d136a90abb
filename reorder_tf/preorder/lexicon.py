"""Moved to `reorder_tf.preorder.features`."""

from reorder_tf.preorder.features import LAYERS, TAG

__all__ = ["LAYERS", "TAG"]
