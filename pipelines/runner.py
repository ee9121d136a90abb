"""Runs components, and reuses an artifact whose inputs and settings have not changed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar
from uuid import uuid4

from pydantic import BaseModel
from tqdm import tqdm

import reorder_tf
from pipelines.artifacts import Artifact, Facts, digest_of, file_digest, seal
from pipelines.corpus.given_text import GivenText
from pipelines.store.workdir import ARTIFACTS, STAGES
from reorder_tf.errors import InputError
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.storage import atomic

Output = TypeVar("Output", bound=Artifact)


@dataclass(frozen=True)
class Component(Generic[Output]):
    """A stage. Its output may depend on the release and its fields, but not on those with compare=False."""

    stage: ClassVar[str]
    output: ClassVar[Any]  # The class of `Output`.
    version: ClassVar[int] = 1  # Raise it when the same fields would give another output.

    def build(self, into: Path, runner: "Runner") -> Facts:
        raise NotImplementedError

    def place(self, workdir: Path) -> Path:
        inputs = [identity(getattr(self, field.name)) for field in fields(self) if field.compare]
        # What takes hours to make is not made again for an upgrade.
        release = None if self.stage == "train" else reorder_tf.__version__
        return (
            workdir
            / ARTIFACTS
            / f"{self.stage}-{digest_of([self.stage, release, self.version, inputs])[:12]}"
        )


class Runner:
    """A `quiet` one says nothing of artifacts that are up to date."""

    def __init__(self, workdir: Path, beam_options: Sequence[str] = (), quiet: bool = False) -> None:
        self.workdir = workdir.absolute()
        self.beam_options, self._quiet = beam_options, quiet
        self.shows_warnings = True

    def run(self, component: Component[Output]) -> Output:
        path, heading = component.place(self.workdir), _heading(component.stage)
        if artifact := component.output.sealed(path):
            return self.reuse(component.stage, artifact)
        if path.exists():
            aside = path.rename(path.with_name(f"{path.name}.damaged-{uuid4().hex[:6]}"))
            warn(f"{path} is damaged, and will be rebuilt. What was there is now {aside.name}.")
        say(f"{heading} ...")
        began = time.monotonic()
        with atomic(path, durable=component.stage == "train") as partial:
            partial.mkdir()
            seal(partial, component.build(partial, self))
        say(f"{heading}: done in {tqdm.format_interval(time.monotonic() - began)}")
        return self._with_warnings(component.output.sealed(path))

    def reuse(self, stage: str, artifact: Output) -> Output:
        if self._quiet:
            return artifact
        say(f"{_heading(stage)}: up to date")
        return self._with_warnings(artifact)

    def _with_warnings(self, artifact: Output) -> Output:
        if self.shows_warnings:
            for warning in artifact.facts.get("warnings", ()):
                warn(warning)
        return artifact


def _heading(stage: str) -> str:
    return f"[{STAGES.index(stage) + 1}/{len(STAGES)}] {stage}"


def identity(value: object) -> object:
    """Files count by their content and their format, not by where they lie."""
    if isinstance(value, Artifact | GivenText):
        return value.digest
    if isinstance(value, Path):
        if not value.is_file():
            problem = "is not a regular file. Save the text in one" if value.exists() else "does not exist"
            raise InputError(f"{value} {problem}.")
        return [Path(value.name.lower().removesuffix(".gz")).suffix, file_digest(value)]
    if isinstance(value, BaseModel):
        return {name: identity(part) for name, part in value if part is not None}
    return list(map(identity, value)) if isinstance(value, tuple | list) else value
