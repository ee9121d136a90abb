"""Frees a work directory that began in format 1 from its cache. Nothing of its own is moved or changed."""

import atexit
import shutil
from pathlib import Path
from tempfile import mkdtemp

from pipelines.artifacts import MANIFEST, Corpus, Model, seal
from pipelines.corpus.given_text import SPLITS
from pipelines.corpus.ledger import TRAIN, Ledger, marks_of
from pipelines.store.layout import ARTIFACTS, LEDGER, TRAINED, format_of, mark
from pipelines.store.migrations.adoption import enter_model
from pipelines.store.migrations.inventory import ARCHIVE, INVENTORY, Inventory, held_pairs, take_inventory
from pipelines.store.migrations.keys import chains, settings_of
from pipelines.store.model_index import FORMAT, Current, ModelIndex
from pipelines.store.records import read_record, write_record
from reorder_tf.data.shards import write_shards
from reorder_tf.runtime.migrations import text_rules
from reorder_tf.runtime.storage import atomic, read_json, remove, write_json
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.text.rules import joined

_NOTED = f"{TRAINED}/format1.json"  # The inventory of 0.2.0, whose index then pointed into the cache.
_BULK = shutil.ignore_patterns("orders", "tfrecords")


def readable(workdir: Path) -> Path:
    """`workdir`, or an upgraded copy that lasts as long as this process."""
    if not _is_outdated(workdir):
        return workdir
    fetched(workdir / ARTIFACTS)
    atexit.register(shutil.rmtree, scratch := mkdtemp())
    upgrade(copy := shutil.copytree(workdir, Path(scratch, "work"), ignore=_BULK))
    return copy


def upgrade(workdir: Path) -> None:
    """The caller has claimed `workdir`. An upgrade that was killed may be repeated."""
    if not _is_outdated(workdir):
        return
    fetched(workdir / ARTIFACTS)
    index, noted = ModelIndex(workdir), workdir / _NOTED
    inventory = read_record(noted, Inventory) if noted.exists() else take_inventory(workdir)
    for name in inventory.digests:
        _archive(index.workdir / ARTIFACTS / name, index.workdir / ARCHIVE / name)
    write_record(workdir / INVENTORY, inventory)
    if format_of(workdir) == 1:
        _ledger(workdir / ARCHIVE, inventory).save(workdir / LEDGER)
        if current := _current(workdir / ARCHIVE, inventory):
            index.make_current(current)
        mark(workdir)
    else:
        _repoint(index)
    remove(noted)


def _is_outdated(workdir: Path) -> bool:
    return format_of(workdir) == 1 or (workdir / _NOTED).exists()


def _archive(path: Path, copy: Path) -> None:
    """A checkpoint's codec and preorderer lay nowhere but beside its records and orders."""
    stage = path.name.partition("-")[0]
    if stage == "corpus" and (corpus := Corpus.sealed(path)):
        _rewritten(corpus, copy)
    elif stage in ("train", "preorder", "records") and path.exists() and not copy.exists():
        with atomic(copy, durable=True) as partial:
            shutil.copytree(path, partial, ignore=_BULK)


def _rewritten(corpus: Corpus, copy: Path) -> Path:
    """Format 1 kept a training pair as words alone, and told an extra one only by its weight."""
    if not copy.exists():
        with atomic(copy, durable=True) as partial:
            shutil.copytree(corpus.path, partial, ignore=shutil.ignore_patterns(MANIFEST))
            rows = (
                (int(row.weight != 1), joined(row.source), joined(row.target)) for row in corpus.sentences()
            )
            write_shards(partial / "raw", rows)
            write_json(partial / "rules.json", list(map(text_rules, read_json(partial / "rules.json"))))
            seal(partial, corpus.facts)
    return copy


def _repoint(index: ModelIndex) -> None:
    """Leads the records that 0.2.0 wrote to the copies."""

    def lasting(path: str) -> str:
        old, copy = index.workdir / path, index.workdir / ARCHIVE / Path(path).name
        if old.name.startswith("corpus") and not (old / "raw").exists() and (corpus := Corpus.sealed(old)):
            _rewritten(corpus, copy)
        return index.relative(copy) if copy.exists() else path

    for training in list(index.trainings()):
        for path in read_json(index.record(training)).get("adopted", ()):
            if model := Model.sealed(index.workdir / path):
                enter_model(index, training, model)
        repointed = training.model_copy(update={"corpus": lasting(training.corpus)})
        write_record(index.record(training), repointed, FORMAT)
    if current := index.current:
        moved = {"models": list(map(lasting, current.models)), "corpus": lasting(current.corpus)}
        index.make_current(current.model_copy(update=moved))


def _ledger(archive: Path, inventory: Inventory) -> Ledger:
    """The splits that its corpora have."""
    ledger = Ledger()
    for name in inventory.names("corpus"):
        if (corpus := Corpus.sealed(archive / name)) and held_pairs(corpus):
            for split in (*SPLITS, TRAIN):
                ledger.enter(split, marks_of(corpus.held_out(split)[0]))
    return ledger


def _current(archive: Path, inventory: Inventory) -> Current | None:
    """The last run's models or, if it stopped short of training, the newest model."""
    networks = [name for name in inventory.names("train") if (archive / name / "model.keras").exists()]
    if not ((models := inventory.last.get("train") or networks[:1]) and inventory.last.get("corpus")):
        return None
    found = None if "train" in inventory.last else _corpus_behind(archive / models[0], inventory)
    return Current(
        config=inventory.config,
        models=[f"{ARCHIVE}/{name}" for name in models],
        corpus=f"{ARCHIVE}/{found or inventory.last['corpus'][-1]}",
    )


def _corpus_behind(path: Path, inventory: Inventory) -> str | None:
    """The corpus that a model's key was made from, if the last run's or the default settings lead to it."""
    if not (model := Model.sealed(path)):
        return None
    facts, config = model.facts, inventory.config
    for sections in ({part: config.get(part, {}) for part in ("align", "preorder")}, {}):
        stored = {**sections, "model": facts["model"], "train": facts["train"]}
        given = {f"{part}.{key}": value for part, own in stored.items() for key, value in own.items()}
        settings = settings_of("default", {key: own for key, own in given.items() if own is not None}, {})
        for corpus in inventory.names("corpus"):
            for chain in chains(inventory.digests, corpus, settings, facts["seed"], None):
                if path.name == chain.name_of(model):
                    return chain.names["corpus"]
    return None
