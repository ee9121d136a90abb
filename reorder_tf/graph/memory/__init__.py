"""Approved translations, in the graph."""
