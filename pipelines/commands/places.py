"""Moved to `pipelines.commands.common`."""

from pipelines.commands.common import Directory, Input

__all__ = ["Directory", "Input"]
