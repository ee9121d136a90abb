"""Fills in what earlier releases did not record about saved corrections and pushed versions."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipelines.artifacts import digest_of
from pipelines.config.run import EXAMPLE_LANGUAGES, Config
from pipelines.store.layout import CARD
from pipelines.store.migrations.format1 import languages_in
from pipelines.store.model_index import ModelIndex, RunRecord
from reorder_tf.runtime.storage import Record


def approved(workdir: Path) -> dict[int, Callable[[Record], Record]]:
    """The migrations of `workdir`'s approved.json. 0.2.0 kept some of it only in the last run's config."""

    def with_settings(record: Record) -> Record:
        if not (current := ModelIndex(workdir).current):
            return record
        settings: Record = {
            key: current.config[key] for key in ("remember", "protect") if key in current.config
        }
        return {**record, **settings, "languages": Config.model_validate(current.config).languages}

    return {1: with_settings}


def languages_of(version: Path) -> tuple[str, str]:
    """The languages of a version of 0.1.0 or 0.2.0, from its model card. Each is empty if unknown."""
    title, config = _card(version)
    return EXAMPLE_LANGUAGES if title == "# Translation model example" else languages_in(config)


def pushed_from(index: ModelIndex, version: Path, networks: str) -> RunRecord | None:
    """Finds the run that pushed a `version` with 0.2.0, which kept no record of a push.

    Its `networks` were a digest of the models and their `decode` settings, so each candidate is tried.
    """
    _, config = _card(version)
    groups = [
        ([model], training.corpus) for training in index.trainings() for model in index.models(training)
    ]
    groups += [
        ([model for models, other in groups if other == corpus for model in models], corpus)
        for _, corpus in groups
    ]
    for models, corpus in groups:
        for order in (models, sorted(models, key=lambda model: model.facts["seed"])):
            if networks == digest_of([[model.digest for model in order], config.get("decode")]):
                return RunRecord(
                    config=config, models=[index.relative(model.path) for model in order], corpus=corpus
                )
    return None


def _card(version: Path) -> tuple[str, dict[str, Any]]:
    """A model card's title and the config at its end. Both are empty if a user has edited them away."""
    with suppress(FileNotFoundError, ValueError):
        text, _, settings = (version / CARD).read_text(encoding="utf-8").partition("\n## Settings\n")
        return text.partition("\n")[0], json.loads(settings)
    return "", {}
