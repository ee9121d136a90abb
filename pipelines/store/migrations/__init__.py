"""Work directories of format 1, which had no index: their models are found by the keys that named them."""
