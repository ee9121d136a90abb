"""A work directory: its cache, and the models and corrections that last."""
