"""The BTG and its tagger, in the graph."""
