"""Fills a file with translations, and keeps its form."""
