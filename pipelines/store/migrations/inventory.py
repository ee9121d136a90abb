"""What a work directory of format 1 held, noted down before a run or `clean` changes it."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pipelines.artifacts import MANIFEST, Corpus, Model, digest_of
from pipelines.config.data import Data
from pipelines.corpus.given_text import SPLITS
from pipelines.corpus.ledger import TRAIN, Ledger, marks_of
from pipelines.store.migrations.keys import chains, settings_of
from pipelines.store.model_index import Current, ModelIndex, read_record, write_record
from pipelines.store.workdir import ARTIFACTS, SUMMARY, TRAINED, format_of, read_summary
from reorder_tf.runtime.storage import DamageError, read_json, reading

_FILE = "format1.json"


class Inventory(BaseModel, frozen=True):
    digests: dict[str, str] = {}  # Of the artifacts, by name, the newest first.
    config: dict[str, Any] = {}  # Of the last run.
    last: dict[str, list[str]] = {}  # The names of its artifacts, by stage.

    def names(self, stage: str) -> list[str]:
        """The last run's first."""
        others = [name for name in self.digests if name.startswith(f"{stage}-")]
        return sorted(others, key=lambda name: name not in self.last.get(stage, ()))


def inventory_of(workdir: Path) -> Inventory:
    """Empty for a directory that never had format 1."""
    if (workdir / TRAINED / _FILE).exists():
        return read_record(workdir / TRAINED / _FILE, Inventory)
    if format_of(workdir) != 1:
        return Inventory()
    digests, config, last = {}, {}, {}
    manifests = (workdir / ARTIFACTS).glob(f"[a-z]*-{'?' * 12}/{MANIFEST}")
    for manifest in sorted(manifests, key=lambda path: -path.stat().st_mtime):
        with suppress(DamageError), reading(manifest):
            digests[manifest.parent.name] = digest_of(read_json(manifest))
    if (workdir / SUMMARY).exists():
        with suppress(DamageError), reading(workdir / SUMMARY):
            summary = read_summary(workdir)
            config = summary["config"]
            last = {stage: [Path(path).name for path in own] for stage, own in summary["artifacts"].items()}
    return Inventory(digests=digests, config=config, last=last)


def upgrade(workdir: Path) -> None:
    """Adds what format 2 has. Nothing is moved or changed, and a killed upgrade may be repeated."""
    write_record(workdir / TRAINED / _FILE, inventory_of(workdir))
    ledger_of(workdir).save(workdir)
    if current := current_of(workdir):
        ModelIndex(workdir).make_current(current)


def ledger_of(workdir: Path) -> Ledger:
    """The splits that its corpora have."""
    ledger = Ledger()
    for name in inventory_of(workdir).names("corpus"):
        corpus = Corpus.sealed(workdir / ARTIFACTS / name)
        if corpus and corpus.held_pairs:
            for split in SPLITS:
                ledger.enter(split, marks_of(corpus.held_out(split)[0]))
            ledger.enter(TRAIN, marks_of(source for source, _ in corpus.pairs(TRAIN)))
    return ledger


def current_of(workdir: Path) -> Current | None:
    """The last run's models or, if it stopped short of training, the newest model."""
    inventory = inventory_of(workdir)
    models = (
        inventory.last.get("train")
        or [
            name for name in inventory.names("train") if (workdir / ARTIFACTS / name / "model.keras").exists()
        ][:1]
    )
    if not (models and inventory.last.get("corpus")):
        return None
    found = None if "train" in inventory.last else _corpus_behind(workdir, inventory, models[0])
    return Current(
        config=inventory.config,
        models=[f"{ARTIFACTS}/{name}" for name in models],
        corpus=f"{ARTIFACTS}/{found or inventory.last['corpus'][-1]}",
    )


def languages_in(config: Mapping[str, Any]) -> tuple[str, str]:
    """Those of a stored config, as today's tags. Empty where unknown."""
    data, telling = config.get("data", {}), ("source", "target", "source_lang", "target_lang")
    return Data.model_validate({key: data.get(key) for key in telling}).languages


def _corpus_behind(workdir: Path, inventory: Inventory, name: str) -> str | None:
    """The corpus that a model's key was made from, if the last run's or the default settings lead to it."""
    if not (model := Model.sealed(workdir / ARTIFACTS / name)):
        return None
    facts, config = model.facts, inventory.config
    for sections in ({part: config.get(part, {}) for part in ("align", "preorder")}, {}):
        stored = {**sections, "model": facts["model"], "train": facts["train"]}
        given = {f"{part}.{key}": value for part, own in stored.items() for key, value in own.items()}
        settings = settings_of("default", {key: own for key, own in given.items() if own is not None}, {})
        for corpus in inventory.names("corpus"):
            for chain in chains(inventory.digests, corpus, settings, facts["seed"], None):
                if name == f"train-{chain.key(facts['train']['epochs'])}":
                    return chain.names["corpus"]
    return None
