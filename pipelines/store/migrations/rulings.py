"""0.2.0 kept `remember` and `protect` only in the last run's config, and corrections without a context."""

from collections.abc import Callable
from pathlib import Path

from pipelines.config.run import Config
from pipelines.store.model_index import ModelIndex
from reorder_tf.runtime.storage import Record


def approved(workdir: Path) -> dict[int, Callable[[Record], Record]]:
    """The migrations of `workdir`'s record of what is in force."""

    def with_settings(record: Record) -> Record:
        if not (current := ModelIndex(workdir).current):
            return record
        settings: Record = {
            key: current.config[key] for key in ("remember", "protect") if key in current.config
        }
        return {**record, **settings, "languages": Config.model_validate(current.config).languages}

    return {1: with_settings}
