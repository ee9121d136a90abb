"""The numbered versions under a base path, and when a new one may replace the last."""
