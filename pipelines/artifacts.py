"""What components hand to each other. An artifact is a directory that never changes once it has its name."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from beam_jobs.shards import Sentences, read_shards
from reorder_tf.sampling import spread_sample
from reorder_tf.storage import read_json, write_json
from reorder_tf.text.rules import TextRules

Facts = dict[str, Any]
MANIFEST, FACTS = "manifest.json", "facts.json"


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _contents(directory: Path) -> dict[str, str]:
    files = (path for path in directory.rglob("*") if path.is_file() and path != directory / MANIFEST)
    return {path.relative_to(directory).as_posix(): file_digest(path) for path in sorted(files)}


def seal(directory: Path, facts: Facts) -> None:
    write_json(directory / FACTS, facts)
    write_json(directory / MANIFEST, _contents(directory))


@dataclass(frozen=True)
class Artifact:
    path: Path
    digest: str

    @classmethod
    def at(cls, path: Path) -> Self:
        """Any directory, as it stands."""
        return cls(path.absolute(), digest_of(_contents(path)))

    @classmethod
    def sealed(cls, path: Path) -> Self | None:
        """None if it is missing or damaged. Files that someone added do not count."""
        try:
            listed = read_json(path / MANIFEST)
            intact = FACTS in listed and listed.items() <= _contents(path).items()
        except (OSError, ValueError, TypeError, AttributeError):
            return None
        return cls(path, digest_of(listed)) if intact else None

    @cached_property
    def facts(self) -> Facts:
        return read_json(self.path / FACTS)


class Corpus(Artifact):
    """train/ (shards of `Sentences`), dev.json and test.json (raw pairs), and dropped.tsv."""

    @property
    def train(self) -> Path:
        return self.path / "train"

    @property
    def size(self) -> int:
        return self.facts["pairs"]["train"]

    @property
    def rules(self) -> tuple[TextRules, TextRules]:
        source, target = read_json(self.path / "rules.json")
        return TextRules(**source), TextRules(**target)

    def sentences(self) -> Iterator[Sentences]:
        return map(Sentences._make, read_shards(self.train))

    def sample(self, cap: int) -> list[Sentences]:
        return spread_sample(self.sentences(), self.size, cap)

    def held_out(self, split: str) -> tuple[list[str], list[str]]:
        pairs = read_json(self.path / f"{split}.json")
        return [source for source, _ in pairs], [target for _, target in pairs]


class Annotation(Artifact):
    """The source's word classes and tagger."""


class Alignment(Artifact):
    @property
    def aligner(self) -> Path:
        """Missing if the links are the user's own."""
        return self.path / "aligner"

    @property
    def links(self) -> Path:
        return self.path / "links"


class Ordering(Artifact):
    """The served BTG, and a directory of shards for each kind of order."""

    def orders(self, kind: str) -> Path:
        return self.path / "orders" / kind


class Records(Artifact):
    """The codec, and the TFRecords."""

    @property
    def tfrecords(self) -> Path:
        return self.path / "tfrecords"


class Model(Artifact):
    """A `TrainedModel`."""


class Export(Artifact):
    """A SavedModel."""


class Evaluation(Artifact):
    """Translations of the held-out text, and their scores."""


class Answers(Artifact):
    """A system's answer to each line of some named texts."""

    @property
    def by_text(self) -> dict[str, list[dict[str, str]]]:
        return self.facts["answers"]
