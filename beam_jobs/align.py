"""Moved to `beam_jobs.prepare`."""

from beam_jobs.prepare import AlignPairs

__all__ = ["AlignPairs"]
