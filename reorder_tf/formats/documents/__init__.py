"""Documents: their passages of text, and all around them that stays as it is."""
