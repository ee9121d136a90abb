"""From translated sentences to each row's outputs."""
