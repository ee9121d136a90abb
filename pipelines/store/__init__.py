"""A work directory: its cache, and the models and corrections that it keeps for good."""
