"""Moved to `beam_jobs.prepare`."""

from beam_jobs.prepare import OrderByRules

__all__ = ["OrderByRules"]
