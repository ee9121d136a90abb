"""The endpoints: two public APIs, and what our two pages call."""
