"""The models that are served, each in its newest version that loads."""

import json
import secrets
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from threading import Event, Lock
from typing import Any, NamedTuple

from reorder_tf.errors import InputError
from reorder_tf.formats.messages.search import Search
from reorder_tf.lexicon.concordance import Concordance
from reorder_tf.lexicon.word_table import SOURCE
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.storage import reading
from reorder_tf.runtime.stores.address import Place, located
from reorder_tf.runtime.stores.client import StoreError
from reorder_tf.runtime.stores.copies import downloaded, sizes
from reorder_tf.runtime.tensorflow_start import release_memory
from reorder_tf.selection.seen_text import SEEN_TEXT, SeenText
from reorder_tf.server.corrections import Approval
from reorder_tf.server.limits import Refusal
from reorder_tf.server.metrics import Metrics
from reorder_tf.serving.versions import DESCRIPTION, find_export, newest_version
from reorder_tf.text.languages import fit, is_widely_known, is_written_in, known_tag

AUTO = "auto"
_UNNAMED = "src", "tgt"
_TELLING_CHARACTERS = 1000  # Enough to tell a text's language.


class Extras(NamedTuple):
    """What a model's work directory adds to it."""

    # Pushes a version with the first pairs in its memory, and without the second.
    publish: Callable[[Sequence[Approval], Sequence[Approval]], None] | None = None
    concordance: Concordance | None = None
    side: int = SOURCE  # The side of the concordance that the model translates from.
    is_poor: bool = False  # The verdict of its training.


FindExtras = Callable[[str, Place, tuple[str, str]], Extras]  # Takes a model's name, version and languages.


@dataclass(frozen=True)
class ServedModel:
    """One loaded version. A request keeps the one that it began with."""

    name: str
    version: int
    languages: tuple[str, str]
    letters: tuple[str, str]  # Empty where the export lists none.
    beam: int
    translator: Any
    seen: SeenText | None  # The oldest exports have none.
    extras: Extras
    stamp: str = field(default_factory=secrets.token_hex)  # When it changes, an open page translates anew.

    @property
    def search(self) -> Search:
        """The translator's."""
        return self.translator.search

    def distance(self, source: str, target: str) -> int | None:
        """0 if it has the very languages that are asked for, more for other regions, and None for others."""
        of_source = 0 if source == AUTO else fit(source, self.languages[0])
        of_target = fit(target, self.languages[1])
        return None if of_source is None or of_target is None else of_source + of_target

    def familiarity(self, text: str) -> float:
        """From 0 to 1, how much `text` looks like the model's source language."""
        text = text[:_TELLING_CHARACTERS]
        if not (seen := self.seen):
            return 0.5 * bool(is_written_in(self.languages[0], [text]))
        tokens = seen.reader.normalized(word for word in seen.reader.words(text) if word[-1].isalpha())
        # A new word counts for up to half, by how much of its spelling known words share.
        shares = [1 if seen.uses(token) else seen.spelling.familiarity([token]) / 2 for token in tokens]
        return fmean(shares or [0])


def find_models(given: Path) -> dict[str, Place]:
    """Each name's newest export. `given` is a SavedModel, a base path, or a folder of base paths."""
    path = located(given)
    names = sorted(base.name for base in path.iterdir()) if path.is_dir() and not newest_version(path) else []
    if found := {name: export for name in names if (export := newest_version(path / name))}:
        return found
    export = find_export(path)
    base = path.resolve() if export == path else export.parent.resolve()
    return {(base.parent if export == path and base.name.isdecimal() else base).name: export}


def languages_of(name: str, export: Place) -> tuple[str, str]:
    """Those that the export states, or else those in a `name` such as fa-en, or else src and tgt."""
    with reading(export / DESCRIPTION):  # type: ignore[arg-type]
        stated = json.loads((export / DESCRIPTION).read_bytes()).get("languages", ("", ""))
    tags = [tag for part in name.split("-") if (tag := known_tag(part)) and is_widely_known(tag)]
    named = tags if len(tags) == name.count("-") + 1 == 2 else _UNNAMED
    return stated[0] or named[0], stated[1] or named[1]


class Models:
    """Loads the models under `path`, and keeps them up to date. `load` is `Translator.load`."""

    def __init__(
        self, path: Path, load: Callable[[Place], Any], metrics: Metrics, extras: FindExtras | None = None
    ) -> None:
        self._path, self._load, self._metrics, self._extras = path, load, metrics, extras
        self._loading = Lock()
        self._tried: dict[str, object] = {}
        self._has_garbage = Event()
        self.served: dict[str, ServedModel] = {}
        problems = self._load_new()
        if not self.served:
            raise InputError("\n".join(problems))
        for problem in problems:
            warn(problem)

    def named(self, name: str) -> ServedModel:
        """Refuses a name that is not served."""
        if name not in self.served:
            raise Refusal(404, f"There is no such model. These are served: {', '.join(self.served)}.")
        return self.served[name]

    def refresh(self) -> None:
        """Loads new versions. The old one is served until the new one has loaded and answered."""
        if self._has_garbage.is_set():
            self._has_garbage.clear()
            release_memory()
        try:
            with self._loading:
                problems = self._load_new()
        except (InputError, OSError):
            return  # The folder is being moved or mounted. What is loaded needs none of it.
        for problem in problems:
            warn(problem)

    def newest(self, name: str) -> ServedModel:
        """Waits until the newest version is served. Raises InputError if that does not load."""
        self.refresh()
        model, export = self.named(name), find_models(self._path)[name]
        if str(model.version) != export.name:
            raise InputError(f"Version {export.name} does not load. The server's log says why.")
        return model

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
                if isinstance(error, StoreError):  # The version may be sound, so it is tried again.
                    del self._tried[name]
                self._metrics.failed_loads.labels(name).inc()
                problems.append(f"{export} is not served: {error}")
                continue
            weakref.finalize(model, self._has_garbage.set)
            self.served = dict(sorted({**self.served, name: model}.items()))
            self._metrics.version.labels(name).set(model.version)
            say(f"Loaded {name}, version {model.version}: {' to '.join(model.languages)}.")
        return problems

    def _loaded(self, name: str, export: Place) -> ServedModel:
        translator, description = self._load(export), json.loads((export / DESCRIPTION).read_bytes())
        translator.search(["a b 1. c"])  # The first request is slow.
        source, target = description.get("letters", ("", ""))
        version = int(export.name) if export.name.isdecimal() else 1
        if set(languages := languages_of(name, export)) & set(_UNNAMED):
            warn(
                f"{name} does not name its languages, so clients must call them {' and '.join(languages)}. "
                "To change that, name its folder like fa-en."
            )
        extras = self._extras_of(name, export, languages)
        letters, beam = (source, target), description["beam"]
        return ServedModel(name, version, languages, letters, beam, translator, _seen_text(export), extras)

    def _extras_of(self, name: str, export: Place, languages: tuple[str, str]) -> Extras:
        try:
            return self._extras(name, export, languages) if self._extras else Extras()
        except (InputError, OSError) as error:
            warn(f"{name} is served without its work directory: {error}")
            return Extras()


def _seen_text(export: Place) -> SeenText | None:
    if not (export / SEEN_TEXT).is_file():
        return None
    with downloaded(export / SEEN_TEXT) as file:
        return SeenText.load(file.parents[1])
