"""The push stage: publishes an export as the next version under a base path."""

import fcntl
import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from pipelines.artifacts import FACTS, MANIFEST, Export, Facts, file_digest
from pipelines.corpus import example
from pipelines.store.migrations.inventory import languages_in
from reorder_tf.errors import InputError
from reorder_tf.runtime.storage import (
    DamageError,
    atomic,
    check_format,
    read_json,
    reading,
    remove_partials,
    write_json,
)
from reorder_tf.serving.versions import newest_version, versions

FORMAT = 1
CARD, ORIGIN = "assets.extra/model_card.md", "assets.extra/origin.json"


def push(
    export: Export,
    base: Path,
    card: str,
    object_to: Callable[[], str | None],
    languages: tuple[str, str] = ("", ""),
    networks: str = "",
) -> Facts:
    files = {name: digest for name, digest in read_json(export.path / MANIFEST).items() if name != FACTS}
    with _alone_in(base):
        served = newest_version(base)
        if served and (_holds(served, files) or _came_from(served, export)):
            reason = f"it is already version {served.name}"
            return {"path": str(served.absolute()), "pushed": False, "reason": reason}
        if objection := object_to():
            return {"path": str(export.path), "pushed": False, "reason": objection}
        version = base.absolute() / str(max((int(path.name) for path in versions(base)), default=0) + 1)
        # A server looks only at numbered directories, so it sees the whole version or none of it.
        with atomic(version, durable=True) as partial:
            shutil.copytree(export.path, partial, ignore=shutil.ignore_patterns(MANIFEST, FACTS))
            origin = {
                "format": FORMAT,
                "languages": languages,
                "networks": networks,
                "export": export.path.name,
                "files": files,
            }
            write_json(partial / ORIGIN, origin)
            (partial / CARD).write_text(card, encoding="utf-8")
    return {"path": str(version), "pushed": True}


def has_networks(version: Path, networks: str) -> bool:
    """Whether `version` was pushed with these `ExportModels.networks`."""
    with suppress(DamageError, InputError), reading(version / ORIGIN):
        return _origin(version).get("networks") == networks
    return False


def served_languages(version: Path) -> tuple[str, str]:
    """Empty where unknown."""
    if (version / ORIGIN).exists():
        with reading(version / ORIGIN):
            source, target = _origin(version)["languages"]
            return source, target
    # The first release wrote them down only in the model card, which a user may have edited.
    with suppress(FileNotFoundError, ValueError):
        title, _, settings = (version / CARD).read_text(encoding="utf-8").partition("\n## Settings\n")
        is_example = title.startswith("# Translation model example\n")
        return example.LANGUAGES if is_example else languages_in(json.loads(settings))
    return "", ""


@contextmanager
def _alone_in(base: Path) -> Iterator[None]:
    """Waits for any other push, and clears away what a killed one left."""
    base.mkdir(parents=True, exist_ok=True)
    directory = os.open(base, os.O_RDONLY)
    try:
        # Some network mounts cannot lock a directory. There, a partial version may be a living push's.
        with suppress(OSError):
            fcntl.flock(directory, fcntl.LOCK_EX)
            remove_partials(base)
        yield
    finally:
        os.close(directory)


def _origin(version: Path) -> Facts:
    origin = read_json(version / ORIGIN)
    check_format(origin["format"], FORMAT, version)
    return origin


def _came_from(version: Path, export: Export) -> bool:
    """An export that is made again after `clean` has the same name, but not the same bytes."""
    if (version / ORIGIN).exists():
        with suppress(DamageError), reading(version / ORIGIN):
            origin = _origin(version)
            return origin["export"] == export.path.name and _holds(version, origin["files"])
    return False


def _holds(version: Path, files: Mapping[str, str]) -> bool:
    return all(
        (version / name).is_file() and file_digest(version / name) == own for name, own in files.items()
    )
