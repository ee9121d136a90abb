"""Finds the wrong pairs of a corpus, from what the rest of that corpus teaches."""
