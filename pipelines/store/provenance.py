"""What a pushed version was made from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from pipelines.artifacts import FACTS, MANIFEST, Export, Model, digest_of, identity
from pipelines.config.run import Config
from pipelines.store import migrations
from pipelines.store.approved import Approved
from pipelines.store.layout import ORIGIN
from reorder_tf.runtime.storage import (
    load_record,
    read_json,
)


class Provenance(BaseModel, frozen=True):
    """A field has its default where the version does not tell."""

    languages: tuple[str, str]
    networks: str = ""  # A digest of the models and how they decode. Corrections do not change it.
    approved: str = ""  # The digest of its corrections, terms and related settings.
    remembers: bool = True  # Whether its memory holds the training pairs.
    export: str = ""  # The export's name in the cache.
    files: dict[str, str] = {}  # The digest of each of its files.

    @classmethod
    def of(cls, version: Path) -> Self:
        """Reads the provenance of a pushed version."""
        if (version / ORIGIN).exists():
            return load_record(version / ORIGIN, cls)
        return cls(languages=migrations.languages_of(version))

    @classmethod
    def new(cls, export: Export, models: Sequence[Model], config: Config, approved: Approved) -> Self:
        """Describes an export that is about to be pushed."""
        return cls(
            languages=config.languages,
            networks=digest_of(identity((models, config.decode))),
            approved=approved.digest,
            remembers=approved.remember,
            export=export.path.name,
            files={
                name: digest for name, digest in read_json(export.path / MANIFEST).items() if name != FACTS
            },
        )
