"""The config, the pipeline's components and their runner, and the command line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipelines.api import Run, run_pipeline

__all__ = ["Run", "run_pipeline"]


def __getattr__(name: str) -> object:
    # Small commands start sooner without the components.
    if name in __all__:
        from pipelines import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
