"""Enters a training of format 1 in the index, once a run asks for what it was trained on."""

from collections import Counter
from collections.abc import Iterator

from pipelines.artifacts import FACTS, Corpus, Model
from pipelines.corpus.given_text import GivenText
from pipelines.store.migrations.inventory import Inventory, inventory_of, languages_in
from pipelines.store.migrations.keys import chains, settings_of
from pipelines.store.model_index import ModelIndex, Training
from pipelines.store.recipe import EPOCHS, Recipe
from pipelines.store.workdir import ARTIFACTS
from reorder_tf.runtime.storage import read_json
from reorder_tf.text.languages import base_code
from reorder_tf.text.rules import Splitter


def adopt(index: ModelIndex, recipe: Recipe, text: GivenText, parent: Model | None) -> None:
    known = {training.name for training in index.trainings()}
    for training in trainings_for(index, recipe, text, parent):
        if training.name not in known:
            # A model holds both. The checkpoint of a killed run has them in the cache alone.
            paths = training.adopted[:1] * 2 or [training.sources[stage] for stage in ("records", "preorder")]
            index.begin(training, *(index.workdir / path for path in paths))


def trainings_for(
    index: ModelIndex, recipe: Recipe, text: GivenText, parent: Model | None
) -> Iterator[Training]:
    """Those that the same command would have found in format 1, whatever their test set."""
    if "monolingual" in recipe.given:  # Format 1 had no such thing.
        return
    inventory, artifacts = inventory_of(index.workdir), index.workdir / ARTIFACTS
    settings = settings_of(recipe.preset, recipe.given, parent.facts["model"] if parent else {})
    models = [model for name in inventory.names("train") if (model := Model.sealed(artifacts / name))]
    for name in inventory.names("corpus"):
        for chain in chains(inventory.digests, name, settings, recipe.seed, recipe.parent):
            corpus = Corpus.sealed(artifacts / name)
            if not corpus or "unused" in corpus.facts["pairs"]:
                continue
            if chain.names["corpus"] == name and (settings.get("train_pairs") or corpus.size) < corpus.size:
                continue
            sources = {stage: f"{ARTIFACTS}/{own}" for stage, own in chain.names.items()}
            training = Training(
                name=f"{settings['model.variant']}-{chain.key(0)}",
                recipe=recipe.model_copy(update={"resolved": settings}),
                usual_epochs=settings[EPOCHS],
                corpus=sources.pop("corpus"),
                holds_out_test=corpus.held_pairs
                > (0 if text.own_splits["dev"] else corpus.facts["pairs"]["dev"]),
                sources=sources,
                facts=_facts(index, sources),
                adopted=[
                    index.relative(model.path)
                    for model in models
                    if model.path.name == f"train-{chain.key(model.facts.get('train', {}).get('epochs'))}"
                ],
            )
            if (
                (training.adopted or index.checkpoint(training).exists())
                and _same_languages(inventory, name, text)
                and _same_text(corpus, text)
            ):
                yield training


def _facts(index: ModelIndex, sources: dict[str, str]) -> dict[str, object]:
    paths = (index.workdir / sources[stage] / FACTS for stage in ("preorder", "records"))
    return {name: fact for path in paths if path.exists() for name, fact in read_json(path).items()}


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
