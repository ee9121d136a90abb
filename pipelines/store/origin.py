"""Moved to `pipelines.store.provenance`."""

from pipelines.store.provenance import Provenance as Origin

__all__ = ["Origin"]
