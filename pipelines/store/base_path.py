"""The versions under TF Serving's base path: adding one, and asking what the earlier ones hold."""

import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Self

from pipelines.artifacts import FACTS, MANIFEST, Export, file_digest
from pipelines.config.run import Config
from pipelines.store import migrations
from pipelines.store.approved import Approved
from pipelines.store.finished_run import FinishedRun
from pipelines.store.layout import CARD, ORIGIN, fetch_lasting
from pipelines.store.model_index import ModelIndex
from pipelines.store.provenance import Provenance
from pipelines.store.workdir import locked
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import warn
from reorder_tf.runtime.storage import (
    DamageError,
    atomic,
    load_record,
    remove_partials,
    save_record,
)
from reorder_tf.runtime.stores.address import Place, located
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.runtime.stores.mirror import sweep
from reorder_tf.serving.versions import GRAPH, newest_version, versions
from reorder_tf.text.languages import differ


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

    def serves(self, provenance: Provenance) -> bool:
        """Whether the newest version is this export, undamaged.

        Names are compared first, since an export that is rebuilt after `clean` differs in its bytes.
        """
        with suppress(DamageError):
            if self.served and (served := Provenance.of(self.served)).export == provenance.export:
                return self._holds(served.files)
        return self._holds(provenance.files)

    def add(self, export: Export, provenance: Provenance, card: str) -> Path:
        """Copies an export into the next version, which a server sees whole or not at all."""
        names = [path.name for path in versions(self._place)]
        version = fetched(self._path / str(max(map(int, names), default=0) + 1))  # Drops a stale copy.
        with atomic(version, durable=True) as partial:
            shutil.copytree(export.path, partial, ignore=shutil.ignore_patterns(MANIFEST, FACTS))
            save_record(partial / ORIGIN, provenance)
            (partial / CARD).write_text(card, encoding="utf-8")
        # Half-uploaded versions go only now, so that a number which a server has tried is not reused.
        for name in names[names.index(self.served.name) if self.served else 0 :]:
            sweep(self._path / name)
        return version

    def _holds(self, files: Mapping[str, str]) -> bool:
        paths = {self.served / name: digest for name, digest in files.items() if self.served}
        return bool(paths) and all(
            path.is_file() and file_digest(path) == digest for path, digest in paths.items()
        )


def is_current(version: Path, approved: Approved) -> bool:
    """Whether `version` holds just what is `approved`. One that does not say counts as empty."""
    with suppress(DamageError):
        if digest := Provenance.of(version).approved:
            return digest == approved.digest
    return approved.digest == Approved().digest


def run_behind(version: Path, config: Config) -> FinishedRun | None:
    """The run that pushed `version`, if it is in `config`'s work directory or in an ancestor's."""
    workdir, searched = config.home, set()
    with suppress(InputError):
        provenance = Provenance.of(version)
        networks, is_ours = provenance.networks, not any(map(differ, provenance.languages, config.languages))
        while is_ours and workdir.resolve() not in searched:
            searched.add(workdir.resolve())
            fetch_lasting(workdir)
            index = ModelIndex(workdir)
            if record := index.pushed(networks) or migrations.pushed_from(index, version, networks):
                return FinishedRun(workdir, record)
            last = FinishedRun(workdir)
            if not any(training.recipe.transfers for training in index.trainings()):
                workdir = last.config.init_from or workdir
    return None


def warn_of_earlier_versions(config: Config, approved: Approved) -> None:
    """Names the versions before the newest that may still hold text which the user has taken out."""
    took_entries_out = bool(config.forget) or () in (config.memory, config.glossary, config.dictionary)
    if approved.remember and not took_entries_out:
        return

    def may_hold_it(version: Place) -> bool:
        with suppress(InputError):
            provenance = load_record(fetched(version / ORIGIN), Provenance)
            has_entries = took_entries_out and provenance.approved != approved.digest
            return has_entries or (provenance.remembers and not approved.remember)
        return True

    base = located(config.base_path.absolute())
    newest = newest_version(base)
    earlier = takewhile(lambda version: version != newest, versions(base))
    if holding := list(filter(may_hold_it, earlier)):
        warn(
            f"Version(s) {', '.join(version.name for version in holding)} of {base} may still hold the text "
            f"that you took out. This deletes them:\n    {_deleting(holding)}"
        )


def _deleting(folders: Sequence[Place]) -> str:
    """The shell command that deletes these folders of one disk or store."""
    first, names = folders[0], [shlex.quote(str(folder)) for folder in folders]
    if isinstance(first, Path):
        return f"rm -r {' '.join(names)}"
    if first.scheme == "gs":
        return f"gcloud storage rm --recursive {' '.join(names)}"
    return " && ".join(f"aws s3 rm --recursive {name}/" for name in names)
