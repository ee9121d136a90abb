"""Checks a translation against its source, with what the training pairs show of each."""
