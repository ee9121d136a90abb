"""Scores and significance, from sacreBLEU."""
