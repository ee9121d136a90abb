"""Moved to `beam_jobs.prepare`."""

from beam_jobs.prepare import CleanPairs

__all__ = ["CleanPairs"]
