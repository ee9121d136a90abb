"""A version that 0.1.0 pushed names its languages only in the model card, which a user may have edited."""

import json
from contextlib import suppress
from pathlib import Path

from pipelines.config.run import EXAMPLE_LANGUAGES
from pipelines.store.layout import CARD
from pipelines.store.migrations.inventory import languages_in


def languages_of(version: Path) -> tuple[str, str]:
    """Empty where unknown."""
    with suppress(FileNotFoundError, ValueError):
        title, _, settings = (version / CARD).read_text(encoding="utf-8").partition("\n## Settings\n")
        is_example = title.startswith("# Translation model example\n")
        return EXAMPLE_LANGUAGES if is_example else languages_in(json.loads(settings))
    return "", ""
