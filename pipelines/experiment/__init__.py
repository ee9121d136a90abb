"""Trains the paper's models side by side, and reports on them."""
