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
from pipelines.store.records import read_record
from reorder_tf.runtime.storage import read_json


class Origin(BaseModel, frozen=True):
    """Each part is empty where it is unknown."""

    languages: tuple[str, str]
    networks: str = ""  # The same for two exports that differ only in what they hold beside their networks.
    approved: str = ""  # The digest of what was in force.
    export: str = ""  # Its name in the cache.
    files: dict[str, str] = {}  # Their digests.

    @classmethod
    def of(cls, version: Path) -> Self:
        """That of a pushed version."""
        if (version / ORIGIN).exists():
            return read_record(version / ORIGIN, cls)
        return cls(languages=migrations.languages_of(version))

    @classmethod
    def new(cls, export: Export, models: Sequence[Model], config: Config, approved: Approved) -> Self:
        """That of an export which is yet to be pushed."""
        return cls(
            languages=config.languages,
            networks=digest_of(identity((models, config.decode))),
            approved=approved.digest,
            export=export.path.name,
            files={name: own for name, own in read_json(export.path / MANIFEST).items() if name != FACTS},
        )
