"""Runs components, and reuses an artifact whose inputs, settings and code have not changed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar
from uuid import uuid4

from tqdm import tqdm

from pipelines.artifacts import Artifact, Facts, digest_of, file_digest, identity, write_manifest
from pipelines.store.layout import ARTIFACTS, STAGES
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.storage import atomic, remove
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.runtime.tensorflow_start import release_memory

Output = TypeVar("Output", bound=Artifact)


class Context(NamedTuple):
    """Where a component works. This is no part of its cache key."""

    workdir: Path
    beam_options: Sequence[str] = ()


@dataclass(frozen=True)
class Component(Generic[Output]):
    """A step of a stage. Its fields are its inputs, and make its cache key unless they have compare=False."""

    stage: ClassVar[str]
    output: ClassVar[Any]  # The class of `Output`.
    aside: ClassVar[str] = ""  # Names an output that is not the stage's main one.
    is_cached: ClassVar[bool] = True
    holds_networks: ClassVar[bool] = False  # While it is built. They may fill gigabytes.

    def build(self, into: Path, context: Context) -> Facts:
        """Fills the empty directory `into`, and returns the facts to store with it."""
        raise NotImplementedError

    def place(self, workdir: Path) -> Path:
        """The directory of its output in the cache."""
        inputs = [identity(getattr(self, item.name)) for item in fields(self) if item.compare]
        key = digest_of([type(self).__name__, code_digest(), inputs])
        return workdir / ARTIFACTS / f"{self.stage}-{key[:12]}"


class Stopped(Exception):
    """The next stage lies past the last one that was asked for."""


@dataclass
class Runner:
    """Runs the components of one run, and notes what each of them `made`."""

    context: Context
    until: str = STAGES[-1]
    shows_reuse: bool = True
    shows_warnings: bool = True
    made: dict[str, list[Any]] = field(default_factory=dict)

    def reaches(self, stage: str) -> bool:
        return STAGES.index(stage) <= STAGES.index(self.until)

    def enter(self, stage: str) -> None:
        """Raises Stopped if the run ends before `stage`."""
        if not self.reaches(stage):
            raise Stopped

    def run(self, component: Component[Output]) -> Output:
        """Returns the component's output, from the cache or built now."""
        self.enter(component.stage)
        path = fetched(component.place(self.context.workdir))
        heading = _heading(component.stage, component.aside)
        if not component.is_cached:
            remove(path)
        elif artifact := component.output.intact(path):
            return self.reuse(artifact, component.stage, component.aside)
        elif path.exists():
            damaged = path.rename(path.with_name(f"{path.name}.damaged-{uuid4().hex[:6]}"))
            warn(f"{path} is damaged, and will be rebuilt. What was there is now {damaged.name}.")
        say(f"{heading} ...")
        began = time.monotonic()
        with atomic(path, durable=component.stage == "train") as partial:
            partial.mkdir()
            write_manifest(partial, component.build(partial, self.context))
        if component.holds_networks:
            release_memory()
        say(f"{heading}: done in {tqdm.format_interval(time.monotonic() - began)}")
        return self._noted(component.output.intact(path), component.aside or component.stage, is_shown=True)

    def reuse(self, artifact: Output, stage: str, aside: str = "") -> Output:
        """Notes an artifact that an earlier run made."""
        self.enter(stage)
        if self.shows_reuse:
            say(f"{_heading(stage, aside)}: up to date")
        return self._noted(artifact, aside or stage, self.shows_reuse)

    def _noted(self, artifact: Output, name: str, is_shown: bool) -> Output:
        if is_shown and self.shows_warnings:
            for warning in artifact.facts.get("warnings", ()):
                warn(warning)
        self.made.setdefault(name, []).append(artifact)
        return artifact


@cache
def code_digest() -> str:
    """A digest of all our source files. A version number would miss an upgrade from git."""
    packages = (Path(str(files(name))) for name in ("reorder_tf", "beam_jobs", "pipelines"))
    return digest_of([file_digest(path) for package in packages for path in sorted(package.rglob("*.py"))])


def _heading(stage: str, aside: str) -> str:
    return f"[{STAGES.index(stage) + 1}/{len(STAGES)}] {stage}" + f", {aside}" * bool(aside)
