"""Moved to readers.py."""

from reorder_tf.formats.readers import files_in

__all__ = ["files_in"]
