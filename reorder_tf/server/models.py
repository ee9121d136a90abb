"""The models that are served, each in its newest version that loads."""

import ctypes
import gc
import json
import sys
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

from reorder_tf.errors import InputError
from reorder_tf.formats.messages.search import Search
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.stores.address import Place, located
from reorder_tf.runtime.stores.client import StoreError
from reorder_tf.runtime.stores.copies import sizes
from reorder_tf.server.languages import languages_of
from reorder_tf.server.metrics import Metrics
from reorder_tf.server.refusal import Refusal
from reorder_tf.serving.versions import DESCRIPTION, find_export, newest_version


@dataclass(frozen=True)
class Model:
    """One loaded version. A request keeps the one that it began with."""

    name: str
    version: int
    languages: tuple[str, str]
    letters: tuple[str, str]  # Empty where the export lists none.
    beam: int
    search: Search


def find_models(given: Path) -> dict[str, Place]:
    """Each name's newest export. `given` is a SavedModel, a base path, or a folder of base paths."""
    path = located(given)
    names = sorted(base.name for base in path.iterdir()) if path.is_dir() and not newest_version(path) else []
    if found := {name: export for name in names if (export := newest_version(path / name))}:
        return found
    export = find_export(path)
    base = path.resolve() if export == path else export.parent.resolve()
    return {(base.parent if export == path and base.name.isdecimal() else base).name: export}


class Models:
    """`load` is `Translator.load`."""

    def __init__(self, path: Path, load: Callable[[Place], Any], metrics: Metrics) -> None:
        self._path, self._load, self._metrics = path, load, metrics
        self._tried: dict[str, object] = {}
        self._has_garbage = Event()
        self.served: dict[str, Model] = {}
        problems = self._load_new()
        if not self.served:
            raise InputError("\n".join(problems))
        for problem in problems:
            warn(problem)

    def named(self, name: str) -> Model:
        if name not in self.served:
            raise Refusal(404, f"There is no such model. These are served: {', '.join(self.served)}.")
        return self.served[name]

    def refresh(self) -> None:
        """Takes up what was pushed. Until a version has loaded and answered, the one before is served."""
        if self._has_garbage.is_set():
            self._has_garbage.clear()
            _free_old_versions()
        try:
            problems = self._load_new()
        except (InputError, OSError):
            return  # The folder is being moved or mounted. What is loaded needs none of it.
        for problem in problems:
            warn(problem)

    def _load_new(self) -> list[str]:
        problems = []
        for name, export in find_models(self._path).items():
            # A version that is copied in by hand is tried again as it grows.
            state = sizes(export)
            if self._tried.get(name) == state:
                continue
            self._tried[name] = state
            try:
                model = self._loaded(name, export)
            except Exception as error:  # TensorFlow has errors of its own.
                if isinstance(error, StoreError):  # No fault of this version's.
                    del self._tried[name]
                self._metrics.failed_loads.labels(name).inc()
                problems.append(f"{export} is not served: {error}")
                continue
            weakref.finalize(model, self._has_garbage.set)
            self.served = dict(sorted({**self.served, name: model}.items()))
            self._metrics.version.labels(name).set(model.version)
            say(f"Loaded {name}, version {model.version}: {' to '.join(model.languages)}.")
        return problems

    def _loaded(self, name: str, export: Place) -> Model:
        translator, description = self._load(export), json.loads((export / DESCRIPTION).read_bytes())
        translator.search(["a b 1. c"])  # The first request is slow.
        source, target = description.get("letters", ("", ""))
        version = int(export.name) if export.name.isdecimal() else 1
        languages = languages_of(name, translator.languages)
        return Model(name, version, languages, (source, target), description["beam"], translator.search)


def _free_old_versions() -> None:
    gc.collect()  # A graph is full of cycles, so it outlives the last request that held it.
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)  # Or glibc keeps a model's worth for each thread that loaded one.
