"""What versions of 0.1.0 and 0.2.0 tell only in their model card, which a user may have edited."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from pipelines.artifacts import digest_of
from pipelines.config.run import EXAMPLE_LANGUAGES
from pipelines.store.layout import CARD
from pipelines.store.migrations.inventory import languages_in
from pipelines.store.model_index import Current, ModelIndex


def languages_of(version: Path) -> tuple[str, str]:
    """Empty where unknown."""
    title, config = _card(version)
    return EXAMPLE_LANGUAGES if title == "# Translation model example" else languages_in(config)


def pushed_from(index: ModelIndex, version: Path, networks: str) -> Current | None:
    """0.2.0 kept no record of a push. It digested the models and their `decode` settings as `networks`."""
    _, config = _card(version)
    groups = [
        ([model], training.corpus) for training in index.trainings() for model in index.models(training)
    ]
    groups += [
        ([model for models, own in groups if own == corpus for model in models], corpus)
        for _, corpus in groups
    ]
    for models, corpus in groups:
        for order in (models, sorted(models, key=lambda model: model.facts["seed"])):
            if networks == digest_of([[model.digest for model in order], config.get("decode")]):
                return Current(
                    config=config, models=[index.relative(own.path) for own in order], corpus=corpus
                )
    return None


def _card(version: Path) -> tuple[str, dict[str, Any]]:
    """Its title, and the config that it ends with."""
    with suppress(FileNotFoundError, ValueError):
        text, _, settings = (version / CARD).read_text(encoding="utf-8").partition("\n## Settings\n")
        return text.partition("\n")[0], json.loads(settings)
    return "", {}
