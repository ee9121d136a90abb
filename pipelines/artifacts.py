"""What components hand to each other. An artifact is a directory that never changes once it has its name."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, starmap
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from reorder_tf.data.shards import Sentences, read_shards
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import ApprovedPair, Unit
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.word_table import WordPair
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.storage import atomic, read_failure, read_json, remove, write_json
from reorder_tf.selection.seen_text import SeenText
from reorder_tf.text.pretrained_use import EncoderUse
from reorder_tf.text.rules import Splitter, TextRules

Facts = dict[str, Any]
MANIFEST, FACTS = "manifest.json", "facts.json"
SPLIT_NAMES = {"dev": "Dev", "earlier": "Earlier dev", "test": "Test"}


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def identity(value: object) -> object:
    """`value` as JSON for a key. Files count by their content and their format, not by where they lie."""
    if digest := getattr(value, "digest", None):
        return digest
    if isinstance(value, Path):
        if not value.is_file():
            problem = "is not a regular file. Save the text in one" if value.exists() else "does not exist"
            raise InputError(f"{value} {problem}.")
        return [Path(value.name.lower().removesuffix(".gz")).suffix, file_digest(value)]
    if isinstance(value, BaseModel):
        return {name: identity(part) for name, part in value if part is not None}
    return list(map(identity, value)) if isinstance(value, tuple | list) else value


def _contents(directory: Path) -> dict[str, str]:
    files = (path for path in directory.rglob("*") if path.is_file() and path != directory / MANIFEST)
    return {path.relative_to(directory).as_posix(): file_digest(path) for path in sorted(files)}


def write_manifest(directory: Path, facts: Facts) -> None:
    write_json(directory / FACTS, facts)
    write_json(directory / MANIFEST, _contents(directory))


@dataclass(frozen=True)
class Artifact:
    path: Path
    digest: str

    @classmethod
    def intact(cls, path: Path) -> Self | None:
        """None if it is missing or damaged. Files that someone added do not count. A read error is raised."""
        try:
            listed = read_json(path / MANIFEST)
            is_whole = FACTS in listed and listed.items() <= _contents(path).items()
        except (OSError, ValueError, TypeError, AttributeError) as error:
            if failure := read_failure(error):
                raise failure from None
            return None
        return cls(path, digest_of(listed)) if is_whole else None

    def part(self, *names: str) -> Self:
        """The same directory, for a stage that reads only these of its entries. No others enter that key."""
        listed = read_json(self.path / MANIFEST).items()
        return replace(
            self, digest=digest_of({name: digest for name, digest in listed if name.split("/")[0] in names})
        )

    def copied(self, path: Path) -> Self:
        """A lasting copy at `path`, unless an undamaged one lies there."""
        if not self.intact(path):
            with atomic(path, durable=True) as partial:
                shutil.copytree(self.path, partial)
                remove(path)
        return replace(self, path=path)

    @cached_property
    def facts(self) -> Facts:
        return read_json(self.path / FACTS)


class Corpus(Artifact):
    """train/ (shards of `Sentences`), raw/ (those rows as given), dev.json, test.json and dropped.tsv."""

    FILTERED = "filtered.txt"  # Missing if no pair looked wrong.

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

    def word_pairs(self, cap: int) -> list[WordPair]:
        """Up to `cap` training pairs, and as many of those that a fine-tuning's parent learnt from."""
        source, target = map(Splitter, self.rules)
        inherited = self.units("inherited")
        earlier = (
            (source.words(unit.source), target.words(unit.target))
            for unit in spread_sample(inherited, len(inherited), cap)
        )
        return [*((row.source, row.target) for row in self.sample(cap)), *earlier]

    def raw_rows(self) -> Iterator[tuple[int, str, str]]:
        """Origin (0 for the main corpus), source and target of each training pair, as the user gave them."""
        return map(tuple, read_shards(self.path / "raw"))

    def _main_pairs(self) -> Iterator[tuple[str, str]]:
        return ((source, target) for origin, source, target in self.raw_rows() if not origin)

    def pairs(self, split: str) -> list[tuple[str, str]]:
        """The raw pairs of "dev", "test" or "train". Those of extra files are left out.

        A fine-tuning also has "earlier", its parent's part of its dev set. "memory_only" are the
        approved entries that the filter has left out.
        """
        if split == "train":
            return list(self._main_pairs())
        path = self.path / f"{split}.json"
        return list(map(tuple, read_json(path))) if path.exists() else []

    def units(self, name: str = "units") -> list[Unit]:
        """The given pairs with their contexts, if any has one; or the "inherited" ones of a fine-tuning."""
        path = self.path / f"{name}.json"
        return [Unit(*row) for row in read_json(path)] if path.exists() else []

    def remembered(self) -> Iterator[Unit]:
        """What goes into an export's memory."""
        pairs: Iterable[tuple[str, str]] = chain(self.pairs("memory_only"), self._main_pairs())
        yield from self.units("inherited")
        if with_contexts := self.units():
            known = set(pairs := list(pairs))
            with_contexts = [unit for unit in with_contexts if unit[:2] in known]
        yield from with_contexts or starmap(Unit, pairs)

    def seen(self, translated: Iterable[ApprovedPair]) -> SeenText:
        """For `suggest`: the words of its training text and its parent's, and the `translated` sources."""
        trained = chain(
            (source for _, source, _ in self.raw_rows()), (unit.source for unit in self.units("inherited"))
        )
        return SeenText.of(self.rules[0], trained, (pair[0] for pair in translated))

    def held_out(self, split: str) -> tuple[list[str], list[str]]:
        pairs = self.pairs(split)
        return [source for source, _ in pairs], [target for _, target in pairs]


class Monolingual(Artifact):
    """Shards of the target language's sentences that are fit to train on."""

    @property
    def lines(self) -> list[str]:
        return list(read_shards(self.path))


class Entries(Artifact):
    """Shards of a dictionary's entries, each as its source words and its target words."""

    def sample(self, cap: int) -> list[WordPair]:
        return spread_sample(read_shards(self.path), self.facts["entries"], cap)


class StoredLexicon(Artifact):
    """A `Lexicon`, and its report."""

    REPORT = "lexicon.txt"

    def load(self) -> Lexicon:
        return Lexicon.load(self.path)


class Annotation(Artifact):
    """The source's word classes and tagger."""

    @property
    def arrays(self) -> Path:
        return self.path / "annotator.npz"


class Survey(Artifact):
    """What a pretrained encoder can do for a corpus."""

    USE = "use.json"

    @property
    def use(self) -> EncoderUse | None:
        stored = read_json(self.path / self.USE)
        return stored and EncoderUse(**stored)


class Vectors(Artifact):
    """An `Encoded` row for each pair."""

    @property
    def shards(self) -> Path:
        return self.path / "shards"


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


class Synthetic(Artifact):
    """Pairs with a made-up source: shards of `Sentences`, of their links and of their orders."""

    @property
    def size(self) -> int:
        return self.facts["pairs"]

    @property
    def train(self) -> Path:
        return self.path / "train"

    @property
    def links(self) -> Path:
        return self.path / "links"

    @property
    def orders(self) -> Path:
        return self.path / "orders"


class Vocabulary(Artifact):
    """A `Codec`."""

    @property
    def codec(self) -> Self:
        """Equal codecs have one digest, whatever lies beside them."""
        return self.part("text.json", "source.spm", "target.spm")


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


class Publication(Artifact):
    """Its facts say whether an export was pushed, and where to or why not."""


class Answers(Artifact):
    """A system's answer to each line of some named texts."""

    @property
    def by_text(self) -> dict[str, list[dict[str, str]]]:
        return self.facts["answers"]
