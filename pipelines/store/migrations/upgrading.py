"""Brings a work directory of format 1 up to date, without moving or changing any of its files.

Format 1 had no index, and kept its models in the cache. `upgrade` copies what must last into an archive.
Format 1 also never noted what a model was trained on. So `adopt` enters a model in the index only when a run
comes with the text and settings that reproduce the model's key.
"""

import atexit
import shutil
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import mkdtemp

from pipelines.artifacts import FACTS, MANIFEST, Corpus, Model, write_manifest
from pipelines.config.run import Config
from pipelines.corpus.given_text import SPLITS, GivenText
from pipelines.corpus.ledger import TRAIN, Ledger, marks_of
from pipelines.store.layout import ARTIFACTS, LEDGER, TRAINED, format_of, mark
from pipelines.store.migrations.format1 import (
    ARCHIVE,
    INVENTORY,
    Chain,
    Inventory,
    chains,
    held_pairs,
    languages_in,
    settings_of,
    take_inventory,
)
from pipelines.store.model_index import FORMAT, ModelIndex, RunRecord, Training
from pipelines.store.recipe import EPOCHS, Recipe, recipe_of
from reorder_tf.data.shards import write_shards
from reorder_tf.runtime.migrations import text_rules
from reorder_tf.runtime.storage import atomic, load_record, read_json, remove, save_record, write_json
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.text.languages import base_code
from reorder_tf.text.rules import Splitter, joined

_NOTED = f"{TRAINED}/format1.json"  # The inventory of 0.2.0, whose index then pointed into the cache.
_BULK = shutil.ignore_patterns("orders", "tfrecords")


def readable(workdir: Path) -> Path:
    """Returns `workdir` or, if that is outdated, an upgraded copy that lasts as long as this process."""
    if not _is_outdated(workdir):
        return workdir
    fetched(workdir / ARTIFACTS)
    atexit.register(shutil.rmtree, scratch := mkdtemp())
    upgrade(copy := shutil.copytree(workdir, Path(scratch, "work"), ignore=_BULK))
    return copy


def upgrade(workdir: Path) -> None:
    """Upgrades a claimed `workdir` if it is outdated. An upgrade that was killed may be repeated."""
    if not _is_outdated(workdir):
        return
    fetched(workdir / ARTIFACTS)
    index, noted = ModelIndex(workdir), workdir / _NOTED
    inventory = load_record(noted, Inventory) if noted.exists() else take_inventory(workdir)
    for name in inventory.digests:
        _archive(index.workdir / ARTIFACTS / name, index.workdir / ARCHIVE / name)
    save_record(workdir / INVENTORY, inventory)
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
    """Copies an artifact that must last. To resume, a checkpoint needs the records and preorder stages."""
    stage = path.name.partition("-")[0]
    if stage == "corpus" and (corpus := Corpus.intact(path)):
        _rewritten(corpus, copy)
    elif stage in ("train", "preorder", "records") and path.exists() and not copy.exists():
        with atomic(copy, durable=True) as partial:
            shutil.copytree(path, partial, ignore=_BULK)


def _rewritten(corpus: Corpus, copy: Path) -> Path:
    """Copies a corpus and adds its raw text. Format 1 kept only words, and marked extra pairs by weight."""
    if not copy.exists():
        with atomic(copy, durable=True) as partial:
            shutil.copytree(corpus.path, partial, ignore=shutil.ignore_patterns(MANIFEST))
            rows = (
                (int(row.weight != 1), joined(row.source), joined(row.target)) for row in corpus.sentences()
            )
            write_shards(partial / "raw", rows)
            write_json(partial / "rules.json", list(map(text_rules, read_json(partial / "rules.json"))))
            write_manifest(partial, corpus.facts)
    return copy


def _repoint(index: ModelIndex) -> None:
    """Makes the records that 0.2.0 wrote point at the archive, and no longer into the cache."""

    def lasting(path: str) -> str:
        old, copy = index.workdir / path, index.workdir / ARCHIVE / Path(path).name
        if old.name.startswith("corpus") and not (old / "raw").exists() and (corpus := Corpus.intact(old)):
            _rewritten(corpus, copy)
        return index.relative(copy) if copy.exists() else path

    for training in list(index.trainings()):
        for path in read_json(index.record(training)).get("adopted", ()):
            if model := Model.intact(index.workdir / path):
                _enter_model(index, training, model)
        repointed = training.model_copy(update={"corpus": lasting(training.corpus)})
        save_record(index.record(training), repointed, FORMAT)
    if current := index.current:
        moved = {"models": list(map(lasting, current.models)), "corpus": lasting(current.corpus)}
        index.make_current(current.model_copy(update=moved))


def _ledger(archive: Path, inventory: Inventory) -> Ledger:
    """Rebuilds the ledger from the splits of the archived corpora."""
    ledger = Ledger()
    for name in inventory.names("corpus"):
        if (corpus := Corpus.intact(archive / name)) and held_pairs(corpus):
            for split in (*SPLITS, TRAIN):
                ledger.enter(split, marks_of(corpus.held_out(split)[0]))
    return ledger


def _current(archive: Path, inventory: Inventory) -> RunRecord | None:
    """The last run's models or, if it stopped short of training, the newest model."""
    networks = [name for name in inventory.names("train") if (archive / name / "model.keras").exists()]
    if not ((models := inventory.last.get("train") or networks[:1]) and inventory.last.get("corpus")):
        return None
    found = None if "train" in inventory.last else _corpus_behind(archive / models[0], inventory)
    return RunRecord(
        config=inventory.config,
        models=[f"{ARCHIVE}/{name}" for name in models],
        corpus=f"{ARCHIVE}/{found or inventory.last['corpus'][-1]}",
    )


def _corpus_behind(path: Path, inventory: Inventory) -> str | None:
    """The corpus that a model's key was made from, if the last run's or the default settings lead to it."""
    if not (model := Model.intact(path)):
        return None
    facts, config = model.facts, inventory.config
    for sections in ({part: config.get(part, {}) for part in ("align", "preorder")}, {}):
        stored = {**sections, "model": facts["model"], "train": facts["train"]}
        given = {f"{part}.{key}": value for part, section in stored.items() for key, value in section.items()}
        settings = settings_of(
            "default", {key: value for key, value in given.items() if value is not None}, {}
        )
        for corpus in inventory.names("corpus"):
            for chain in chains(inventory.digests, corpus, settings, facts["seed"], None):
                if path.name == chain.name_of(model):
                    return chain.names["corpus"]
    return None


def adopt(config: Config, text: GivenText, offered: Model | None) -> None:
    """Enters in the index the models that this run would have found in format 1, whatever its test set.

    `offered` is the model of `init_from`. Format 1 did not note a model's parent, so all are tried.
    """
    index = ModelIndex(config.home)
    if not (index.workdir / INVENTORY).exists() or config.monolingual:
        return
    inventory = load_record(index.workdir / INVENTORY, Inventory)
    paths = (index.workdir / ARCHIVE / name for name in inventory.names("train"))
    models = {
        path.name: model
        for path in paths
        if (path / "model.keras").exists() and (model := Model.intact(path))
    }
    parents = [offered, *models.values()] if offered else [None]
    for start, member in product(parents, config.members):
        recipe = recipe_of(config, member, text, start)
        if recipe.given.get("filter") or index.find(recipe, text.needs_test):
            continue
        for training, chain in _trainings(index, inventory, recipe, text, start):
            trained = [model for name, model in models.items() if name == chain.name_of(model)]
            if not index.record(training).exists() and (trained or index.checkpoint(training).exists()):
                archived = (index.workdir / ARCHIVE / chain.names[stage] for stage in ("records", "preorder"))
                for model in trained:
                    _enter_model(index, training, model)
                index.enter(training, *([trained[0].path] * 2 if trained else archived))


def _enter_model(index: ModelIndex, training: Training, model: Model) -> None:
    """Copies `model` to where the index looks for it."""
    model.copied(index.place(training, model.facts["train"]["epochs"]))


def _trainings(
    index: ModelIndex, inventory: Inventory, recipe: Recipe, text: GivenText, parent: Model | None
) -> Iterator[tuple[Training, Chain]]:
    archive = index.workdir / ARCHIVE
    settings = settings_of(recipe.preset, recipe.given, parent.facts["model"] if parent else {})
    for name in inventory.names("corpus"):
        found = list(chains(inventory.digests, name, settings, recipe.seed, recipe.parent))
        if not (found and (corpus := Corpus.intact(archive / name))) or "unused" in corpus.facts["pairs"]:
            continue
        lacks_subset = (
            found[0].names["corpus"] == name and (settings.get("train_pairs") or corpus.size) < corpus.size
        )
        if lacks_subset or not (_same_languages(inventory, name, text) and _same_text(corpus, text)):
            continue
        held_for_dev = 0 if text.given_splits["dev"] else corpus.facts["pairs"]["dev"]
        for chain in found:
            paths = (archive / chain.names[stage] / FACTS for stage in ("preorder", "records"))
            training = Training(
                name=f"{settings['model.variant']}-{chain.key(0)}",
                recipe=recipe.model_copy(update={"resolved": settings}),
                usual_epochs=settings[EPOCHS],
                corpus=f"{ARCHIVE}/{chain.names['corpus']}",
                holds_out_test=held_pairs(corpus) > held_for_dev,
                sources={
                    stage: f"{ARTIFACTS}/{name}" for stage, name in chain.names.items() if stage != "corpus"
                },
                facts={key: fact for path in paths if path.exists() for key, fact in read_json(path).items()},
            )
            yield training, chain


def _same_languages(inventory: Inventory, corpus: str, text: GivenText) -> bool:
    """Only the last run's languages were stored, so any other corpus is taken to match."""
    stored = languages_in(inventory.config) if corpus in inventory.last.get("corpus", ()) else ("", "")
    sides = zip(stored, text.languages, strict=True)
    return all(base_code(then) == base_code(now) for then, now in sides if then and now)


def _same_text(corpus: Corpus, text: GivenText) -> bool:
    """Format 1 kept the training pairs as words alone, so the text is split again by that corpus's rules."""
    source, target = map(Splitter, corpus.rules)
    if text.data.pretokenized != (source.rules.word == "[^ ]+"):
        return False
    rows, held, read = corpus.sentences(), Counter[tuple[str, str]](), 0
    row = next(rows, None)
    for read, raw in enumerate(text.rows(), 1):
        words = source.words(raw.source), target.words(raw.target)
        if row and row.number == read - 1:
            if row[1:] != (*words, text.weights[raw.origin]):
                return False
            row = next(rows, None)
        elif not raw.origin and max(len(raw.source), len(raw.target)) <= 2000 and _was_fit(*words):
            held[raw.source, raw.target] += 1
    dev, test, given_dev = (
        Counter(corpus.pairs("dev")),
        Counter(corpus.pairs("test")),
        text.given_splits["dev"],
    )
    if given_dev and given_dev != corpus.pairs("dev"):
        return False
    from_dev = Counter() if given_dev else dev
    return read == corpus.facts["pairs"]["read"] and held in (from_dev, from_dev + test)


def _was_fit(source: list[str], target: list[str]) -> bool:
    """Whether format 1 would have kept this pair."""
    shorter, longer = sorted((len(source), len(target)))
    return all("".join(side).strip() for side in (source, target)) and longer <= min(150, 9 * (shorter + 1))
