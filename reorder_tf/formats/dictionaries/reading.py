"""Moved to formats/dictionary.py."""

from reorder_tf.formats.dictionary import read_dictionary, read_glossary_terms

__all__ = ["read_dictionary", "read_glossary_terms"]
