"""What a user has ruled about a work directory's exports. It stays in force until it is taken back."""

from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from pipelines.artifacts import digest_of
from pipelines.config.run import Config
from pipelines.corpus.corrections import read_corrections, read_dictionaries, read_forgotten, read_glossary
from pipelines.store import migrations
from pipelines.store.layout import APPROVED
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import TextPair, Unit
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.storage import load_record, save_record
from reorder_tf.text.languages import differ

FORMAT = 2


class Approved(BaseModel, frozen=True):
    """Corrections, terms, a dictionary, and what an export may hold."""

    languages: tuple[str, str] = ("", "")
    corrections: list[list[Unit]] = []  # One list for each --memory. A later one wins.
    glossary: list[TextPair] = []
    dictionary: list[TextPair] = []
    taught: list[TextPair] = []  # The last `run`'s dictionary, so that an `export`'s trains nothing anew.
    remember: bool = True
    protect: tuple[str, ...] = ()
    negators: tuple[str, ...] = ()
    near_matches: bool = False  # The one that does not stay in force, since it gives text away.
    inherited: str = ""  # The digest of the parent's, so that what was since taken back stays so.

    @classmethod
    def stored(cls, workdir: Path) -> Self:
        """What is in force in `workdir`."""
        path = workdir / APPROVED
        return load_record(path, cls, FORMAT, migrations.approved(workdir)) if path.exists() else cls()

    def keep_in(self, workdir: Path) -> None:
        """Puts it in force there."""
        save_record(workdir / APPROVED, self, FORMAT)

    @property
    def digest(self) -> str:
        """Of all that shows in an export."""
        parts = [self.corrections, self.glossary, self.remember, self.protect, self.near_matches]
        return digest_of([*parts, *self.dictionary, *self.negators])

    def under(self, parent: "Approved", shares_languages: bool) -> Self:
        """With what a fine-tuning takes from its parent. Its own entries win."""
        if parent.digest == self.inherited:
            return self
        merged = self
        if shares_languages:
            merged = self._with(corrections=parent.corrections, glossary=parent.glossary)
            merged = merged._adding(self.corrections, self.glossary)
            merged = merged._with(
                dictionary=self.dictionary or parent.dictionary, negators=self.negators or parent.negators
            )
        return merged._with(
            remember=self.remember and parent.remember,
            protect=tuple(dict.fromkeys((*parent.protect, *self.protect))),
            inherited=parent.digest,
        )

    def amended(self, config: Config, encoding: str, pairs: Iterable[TextPair]) -> Self:
        """With what `config` takes back, and then with what it adds. `pairs` are the corpus's."""
        languages = config.languages
        kept = self._with(
            corrections=[] if config.memory == () else self.corrections,
            glossary=[] if config.glossary == () else self.glossary,
            dictionary=self.dictionary if config.dictionary is None else [],
        )
        for path in config.forget:
            kept = kept._forgetting(read_forgotten(path, languages, encoding), path)
        kept._check_languages(config)
        kept._announce()
        settings = config.model_dump(include={"remember", "protect", "negators"}, exclude_none=True)
        if config.near_matches and not settings.get("remember", self.remember):
            raise InputError(
                "near_matches would put the training text into the export, which remember=false forbids. "
                "Add --set near_matches=false, or --set remember=true."
            )
        if config.dictionary:
            kept = kept._with(dictionary=read_dictionaries(config.dictionary, languages, encoding, pairs))
            if lost := len(dict(self.dictionary).keys() - dict(kept.dictionary).keys()):
                warn(f"This replaces a dictionary with {lost:,} other word(s). To keep them, give both.")
        return kept._adding(
            [read_corrections(path, languages, encoding) for path in config.memory or ()],
            [term for path in config.glossary or () for term in read_glossary(path, languages, encoding)],
        )._with(languages=languages, near_matches=config.near_matches, **settings)

    def to_be_taught(self) -> Self:
        """With its dictionary as the one that networks learn from."""
        return self._with(taught=self.dictionary)

    def _adding(self, layers: Sequence[list[Unit]], terms: Sequence[TextPair]) -> Self:
        """A new entry replaces those with its source and context."""
        corrections = self.corrections
        for layer in layers:
            corrections = [*_without(corrections, set(map(_key, layer))), layer]
        sources = {source for source, _ in terms}
        glossary = [*(term for term in self.glossary if term[0] not in sources), *terms]
        return self._with(corrections=corrections, glossary=glossary)

    def _forgetting(self, units: Sequence[Unit], path: Path) -> Self:
        sources = {unit.source.strip() for unit in units}
        kept = self._with(
            corrections=_without(self.corrections, set(map(_key, units))),
            glossary=[term for term in self.glossary if term[0].strip() not in sources],
        )
        if kept == self:
            warn(f"No source in {path} is among the corrections or terms in force.")
        return kept

    def _check_languages(self, config: Config) -> None:
        entries = self.dictionary or (config.dictionary is None and self.taught)
        if (self.corrections or self.glossary or entries) and any(
            map(differ, self.languages, config.languages)
        ):
            raise InputError(
                f"{config.home} keeps corrections or terms for {'-'.join(self.languages)}. Choose another "
                "--workdir, or remove them with --set 'memory=[]' --set 'glossary=[]' --set 'dictionary=[]'."
            )

    def _announce(self) -> None:
        if self.corrections:
            say(f"Keeping {sum(map(len, self.corrections)):,} correction(s) of an earlier --memory.")
        if self.glossary:
            say(f"Keeping {len(self.glossary):,} term(s) of an earlier --glossary.")
        if self.dictionary:
            say(f"Keeping {len(dict(self.dictionary)):,} word(s) of an earlier --dictionary.")

    def _with(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


def _key(unit: Unit) -> tuple[str, str]:
    return unit.source.strip(), unit.context


def _without(layers: Sequence[list[Unit]], keys: Container[tuple[str, str]]) -> list[list[Unit]]:
    return list(filter(None, ([unit for unit in layer if _key(unit) not in keys] for layer in layers)))
