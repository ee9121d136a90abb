"""Adds versions to TF Serving's base path."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from pipelines.artifacts import FACTS, MANIFEST, Export, file_digest
from pipelines.store.layout import CARD, ORIGIN
from pipelines.store.locking import locked
from pipelines.store.origin import Origin
from pipelines.store.records import write_record
from reorder_tf.runtime.storage import DamageError, atomic, remove_partials
from reorder_tf.runtime.stores.address import located
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.runtime.stores.mirror import sweep
from reorder_tf.serving.versions import GRAPH, newest_version, versions


class BasePath:
    """A base path that no other push can change meanwhile. `served` is its newest version."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._place = located(self._path)
        newest = newest_version(self._place)
        self.served = fetched(newest) if newest else None

    @classmethod
    @contextmanager
    def locked(cls, path: Path) -> Iterator[Self]:
        """Waits for any other push, and clears away what a killed one left."""
        with locked(path, GRAPH, waits=True):
            remove_partials(path)
            yield cls(path)

    def serves(self, origin: Origin) -> bool:
        """An export that is made again after `clean` has the same name, but not the same bytes."""
        with suppress(DamageError):
            if self.served and (own := Origin.of(self.served)).export == origin.export:
                return self._holds(own.files)
        return self._holds(origin.files)

    def add(self, export: Export, origin: Origin, card: str) -> Path:
        """On a disk it appears whole or not at all. In a store it is no version until it has its graph."""
        names = [path.name for path in versions(self._place)]
        version = fetched(self._path / str(max(map(int, names), default=0) + 1))  # Drops a stale copy.
        with atomic(version, durable=True) as partial:
            shutil.copytree(export.path, partial, ignore=shutil.ignore_patterns(MANIFEST, FACTS))
            write_record(partial / ORIGIN, origin)
            (partial / CARD).write_text(card, encoding="utf-8")
        # Only now, so that no number is used twice: a server may have tried the half-uploaded version.
        for name in names[names.index(self.served.name) if self.served else 0 :]:
            sweep(self._path / name)
        return version

    def _holds(self, files: Mapping[str, str]) -> bool:
        paths = {self.served / name: digest for name, digest in files.items() if self.served}
        return bool(paths) and all(path.is_file() and file_digest(path) == own for path, own in paths.items())
