"""A pretrained multilingual encoder: its files, and what a corpus can use it for. graph/encoder runs it."""
