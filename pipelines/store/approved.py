"""The corrections, terms and dictionary that a work directory saves for all its exports."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from pipelines.artifacts import Corpus, digest_of
from pipelines.config.run import Config
from pipelines.corpus.corrections import read_corrections, read_dictionaries, read_forgotten, read_glossary
from pipelines.corpus.ledger import mark_of
from pipelines.store import migrations
from pipelines.store.layout import APPROVED
from reorder_tf.errors import InputError
from reorder_tf.graph.additions import TextPair, Unit
from reorder_tf.runtime.progress import say, warn
from reorder_tf.runtime.storage import load_record, save_record
from reorder_tf.text.languages import differ

FORMAT = 3


class Approved(BaseModel, frozen=True):
    """What the user has added to the exports or taken out of them. It lasts until the user changes it."""

    languages: tuple[str, str] = ("", "")
    corrections: list[list[Unit]] = []  # One list for each --memory. A later one wins.
    glossary: list[TextPair] = []
    dictionary: list[TextPair] = []
    # The dictionary that networks learn from. `export` leaves it alone, or the next `run` would train again.
    taught: list[TextPair] = []
    forgotten: list[str] = []  # Hashes of the pairs of --forget, which keep them out of the memory.
    remember: bool = True
    protect: tuple[str, ...] = ()
    negators: tuple[str, ...] = ()
    near_matches: bool = False  # This gives text away, so each `run` must ask for it again.
    # For a fine-tuning: its parent's digest when it last looked, and a hash of each entry it was offered.
    inherited: str = ""
    offered: list[str] = []

    @classmethod
    def stored(cls, workdir: Path) -> Self:
        """Reads what is saved in `workdir`."""
        path = workdir / APPROVED
        return load_record(path, cls, FORMAT, migrations.approved(workdir)) if path.exists() else cls()

    def keep_in(self, workdir: Path) -> None:
        """Saves it in a claimed `workdir`."""
        save_record(workdir / APPROVED, self, FORMAT)

    @property
    def digest(self) -> str:
        """Changes with all that shows in an export. Pushed versions store it, so empty parts add nothing."""
        parts = [self.corrections, self.glossary, self.remember, self.protect, self.near_matches]
        return digest_of([*parts, *self.dictionary, *self.negators, *self.forgotten])

    def remembered(self, corpus: Corpus) -> Iterator[Unit]:
        """The training pairs that go into the memory."""
        return self.not_forgotten(corpus.remembered() if self.remember else ())

    def not_forgotten(self, units: Iterable[Unit]) -> Iterator[Unit]:
        """Leaves out the pairs that --forget has named."""
        forgotten = set(self.forgotten)
        return (unit for unit in units if not (forgotten and _hash_of_pair(unit) in forgotten))

    def under(self, parent: "Approved", shares_languages: bool) -> Self:
        """Adds what a fine-tuning inherits from its `parent`. The fine-tuning's entries win.

        Each entry is offered only once, so one that the fine-tuning took out stays out.
        """
        offered = set(self.offered)
        has_changed = parent.digest != self.inherited
        now_offered: set[str] = set()

        def is_new(*entry: str) -> bool:
            now_offered.add(name := digest_of(entry)[:16])
            return has_changed and name not in offered

        merged = self
        if shares_languages:
            merged = self._with(
                corrections=_only(parent.corrections, lambda unit: is_new("correction", *_key(unit))),
                glossary=[term for term in parent.glossary if is_new("term", term[0])],
                forgotten=sorted({*parent.forgotten, *self.forgotten}),
            )._adding(self.corrections, self.glossary)
            for name in ("dictionary", "negators"):
                if getattr(parent, name) and is_new(name) and not getattr(self, name):
                    merged = merged._with(**{name: getattr(parent, name)})
        if not parent.remember and is_new("remember"):
            merged = merged._with(remember=False)
        patterns = [pattern for pattern in parent.protect if is_new("protect", pattern)]
        return merged._with(
            protect=tuple(dict.fromkeys((*patterns, *self.protect))),
            inherited=parent.digest,
            offered=sorted(offered | now_offered),
        )

    def facing(self, opposite: "Approved") -> Self:
        """Takes over what holds for both directions. What one must not show, the other must not either."""
        swapped = (mark[len(mark) // 2 :] + mark[: len(mark) // 2] for mark in opposite.forgotten)
        return self._with(
            forgotten=sorted({*self.forgotten, *swapped}),
            remember=self.remember and opposite.remember,
            protect=opposite.protect or self.protect,
            negators=opposite.negators or self.negators,
        )

    def amended(self, config: Config, encoding: str, pairs: Callable[[], Iterable[TextPair]]) -> Self:
        """Takes out what `config` takes back, and then adds what it gives. `pairs` reads the corpus."""
        languages = config.languages
        kept = self._with(
            corrections=[] if config.memory == () else self.corrections,
            glossary=[] if config.glossary == () else self.glossary,
            dictionary=self.dictionary if config.dictionary is None else [],
        )
        for path in config.forget:
            kept = kept._forgetting(read_forgotten(path, languages, encoding), path, pairs())
        kept._check_languages(config)
        kept._announce()
        settings = config.model_dump(include={"remember", "protect", "negators"}, exclude_none=True)
        if config.near_matches and not settings.get("remember", self.remember):
            raise InputError(
                "near_matches would put the training text into the export, which remember=false forbids. "
                "Add --set near_matches=false, or --set remember=true."
            )
        if config.dictionary:
            kept = kept._with(dictionary=read_dictionaries(config.dictionary, languages, encoding, pairs()))
            if lost := len(dict(self.dictionary).keys() - dict(kept.dictionary).keys()):
                warn(f"This replaces a dictionary with {lost:,} other word(s). To keep them, give both.")
        return kept._adding(
            [read_corrections(path, languages, encoding) for path in config.memory or ()],
            [term for path in config.glossary or () for term in read_glossary(path, languages, encoding)],
        )._with(languages=languages, near_matches=config.near_matches, **settings)

    def corrected(self, added: Sequence[Unit], withdrawn: Iterable[Unit]) -> Self:
        """Drops the corrections with a `withdrawn` source and translation, and then adds the `added` ones."""
        pairs = set(map(_stripped, withdrawn))
        kept = self._with(corrections=_only(self.corrections, lambda unit: _stripped(unit) not in pairs))
        return kept._adding([list(added)] if added else [], [])

    def to_be_taught(self) -> Self:
        """Makes its dictionary the one that networks learn from."""
        return self._with(taught=self.dictionary)

    def _adding(self, layers: Sequence[list[Unit]], terms: Sequence[TextPair]) -> Self:
        """A new entry replaces those with the same source and context."""
        corrections = self.corrections
        for layer in layers:
            corrections = [*_without(corrections, layer), layer]
        sources = {source for source, _ in terms}
        glossary = [*(term for term in self.glossary if term[0] not in sources), *terms]
        return self._with(corrections=corrections, glossary=glossary)

    def _forgetting(self, rows: Sequence[Unit], path: Path, trained: Iterable[TextPair]) -> Self:
        """Takes out the corrections and terms with the sources of `rows`, and the pairs that equal a row.

        A training pair with another translation stays, so that forgetting a correction brings it back.
        """
        sources = {row.source.strip() for row in rows}
        in_any_context = {_stripped(row) for row in rows if not row.context}
        corrections = _only(
            _without(self.corrections, rows), lambda unit: _stripped(unit) not in in_any_context
        )
        glossary = [term for term in self.glossary if term[0].strip() not in sources]
        hashes = set(map(_hash_of_pair, rows))
        found = chain(self.forgotten, map(_hash_of_pair, trained))
        if (corrections, glossary) == (self.corrections, self.glossary) and hashes.isdisjoint(found):
            warn(
                f"Nothing in {path} is a saved correction, a term or a training pair. "
                "To forget a training pair, give both its source and its translation."
            )
            return self
        return self._with(
            corrections=corrections, glossary=glossary, forgotten=sorted({*self.forgotten, *hashes})
        )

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


def _stripped(unit: Unit) -> TextPair:
    return unit.source.strip(), unit.target.strip()


def _hash_of_pair(pair: Sequence[str]) -> str:
    """Ignores case, spacing and context. The memory would otherwise still answer from such a twin."""
    return f"{mark_of(pair[0]):016x}{mark_of(pair[1]):016x}"


def _only(layers: Sequence[list[Unit]], is_kept: Callable[[Unit], bool]) -> list[list[Unit]]:
    return [kept for layer in layers if (kept := list(filter(is_kept, layer)))]


def _without(layers: Sequence[list[Unit]], units: Iterable[Unit]) -> list[list[Unit]]:
    """Drops the corrections that have the source and context of one of `units`."""
    keys = set(map(_key, units))
    return _only(layers, lambda unit: _key(unit) not in keys)
