"""Moved to `beam_jobs.prepare`."""

from beam_jobs.prepare import OrderByBTG

__all__ = ["OrderByBTG"]
