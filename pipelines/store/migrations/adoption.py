"""Enters a training of format 1 in the index, once a run asks for what it was trained on."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

from pipelines.artifacts import FACTS, Corpus, Model
from pipelines.config.run import Config
from pipelines.corpus.given_text import GivenText
from pipelines.store.layout import ARTIFACTS
from pipelines.store.migrations.inventory import ARCHIVE, INVENTORY, Inventory, held_pairs, languages_in
from pipelines.store.migrations.keys import Chain, chains, settings_of
from pipelines.store.model_index import ModelIndex, Training
from pipelines.store.recipe import EPOCHS, Recipe, recipe_of
from pipelines.store.records import read_record
from reorder_tf.runtime.storage import read_json
from reorder_tf.text.languages import base_code
from reorder_tf.text.rules import Splitter


def adopt(config: Config, text: GivenText, offered: Model | None) -> None:
    """Enters what the same command would have found in format 1, whatever its test set.

    Format 1 never wrote a model's parent down, so beside the one that `init_from` has `offered`, any of
    its models may be that.
    """
    index = ModelIndex(config.home)
    if not (index.workdir / INVENTORY).exists() or config.monolingual:
        return
    inventory = read_record(index.workdir / INVENTORY, Inventory)
    paths = (index.workdir / ARCHIVE / name for name in inventory.names("train"))
    models = {
        path.name: model
        for path in paths
        if (path / "model.keras").exists() and (model := Model.sealed(path))
    }
    parents = [offered, *models.values()] if offered else [None]
    for start, member in product(parents, config.members):
        recipe = recipe_of(config, member, text, start)
        if recipe.given.get("filter") or index.find(recipe, text.needs_test):
            continue
        for training, chain in _trainings(index, inventory, recipe, text, start):
            own = [model for name, model in models.items() if name == chain.name_of(model)]
            if not index.record(training).exists() and (own or index.checkpoint(training).exists()):
                archived = (index.workdir / ARCHIVE / chain.names[stage] for stage in ("records", "preorder"))
                for model in own:
                    enter_model(index, training, model)
                index.enter(training, *([own[0].path] * 2 if own else archived))


def enter_model(index: ModelIndex, training: Training, model: Model) -> None:
    """Copies `model` to where the index looks for it."""
    model.copied(index.place(training, model.facts["train"]["epochs"]))


def _trainings(
    index: ModelIndex, inventory: Inventory, recipe: Recipe, text: GivenText, parent: Model | None
) -> Iterator[tuple[Training, Chain]]:
    archive = index.workdir / ARCHIVE
    settings = settings_of(recipe.preset, recipe.given, parent.facts["model"] if parent else {})
    for name in inventory.names("corpus"):
        found = list(chains(inventory.digests, name, settings, recipe.seed, recipe.parent))
        if not (found and (corpus := Corpus.sealed(archive / name))) or "unused" in corpus.facts["pairs"]:
            continue
        lacks_subset = (
            found[0].names["corpus"] == name and (settings.get("train_pairs") or corpus.size) < corpus.size
        )
        if lacks_subset or not (_same_languages(inventory, name, text) and _same_text(corpus, text)):
            continue
        held_for_dev = 0 if text.own_splits["dev"] else corpus.facts["pairs"]["dev"]
        for chain in found:
            paths = (archive / chain.names[stage] / FACTS for stage in ("preorder", "records"))
            training = Training(
                name=f"{settings['model.variant']}-{chain.key(0)}",
                recipe=recipe.model_copy(update={"resolved": settings}),
                usual_epochs=settings[EPOCHS],
                corpus=f"{ARCHIVE}/{chain.names['corpus']}",
                holds_out_test=held_pairs(corpus) > held_for_dev,
                sources={
                    stage: f"{ARTIFACTS}/{own}" for stage, own in chain.names.items() if stage != "corpus"
                },
                facts={key: fact for path in paths if path.exists() for key, fact in read_json(path).items()},
            )
            yield training, chain


def _same_languages(inventory: Inventory, corpus: str, text: GivenText) -> bool:
    """Only the last run's were written down."""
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
    dev, test, own_dev = Counter(corpus.pairs("dev")), Counter(corpus.pairs("test")), text.own_splits["dev"]
    if own_dev and own_dev != corpus.pairs("dev"):
        return False
    from_dev = Counter() if own_dev else dev
    return read == corpus.facts["pairs"]["read"] and held in (from_dev, from_dev + test)


def _was_fit(source: list[str], target: list[str]) -> bool:
    shorter, longer = sorted((len(source), len(target)))
    return all("".join(side).strip() for side in (source, target)) and longer <= min(150, 9 * (shorter + 1))
