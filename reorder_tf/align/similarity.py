"""Moved to `reorder_tf.align.symmetrize`."""

from reorder_tf.align.symmetrize import cosines, guided

__all__ = ["cosines", "guided"]
