"""Brings an existing translation up to its source, in the words that its project already uses."""
