"""Finds the trainings that a run can take up, and the model that it fine-tunes."""

from collections.abc import Sequence
from pathlib import Path

from pipelines.artifacts import Corpus, Model
from pipelines.config.run import Config
from pipelines.corpus.given_text import GivenText
from pipelines.store.finished_run import FinishedRun
from pipelines.store.migrations.adoption import adopt, trainings_for
from pipelines.store.migrations.inventory import inventory_of
from pipelines.store.model_index import ModelIndex, Training
from pipelines.store.recipe import Recipe, recipe_of
from pipelines.store.workdir import ARTIFACTS
from reorder_tf.text.codec import Codec


def trainings_of(
    index: ModelIndex, recipes: Sequence[Recipe], text: GivenText, parent: Model | None
) -> list[Training | None]:
    """One for each recipe, or None where training must begin. Those found share a codec, as members must."""
    found: list[Training | None] = []
    shared, needs_test = None, not text.own_splits["test"]
    for recipe in recipes:
        if not (candidates := index.find(recipe, needs_test)):
            adopt(index, recipe, text, parent)
            candidates = index.find(recipe, needs_test)
        codecs = [Codec.load(index.start(training).path) for training in candidates]
        shared = shared or next(iter(codecs), None)
        found.append(candidates[codecs.index(shared)] if shared and shared in codecs else None)
    return found


def corpus_of(parent: Model, workdir: Path) -> Corpus:
    """The text of a model that `parent_of` found in `workdir`."""
    index = ModelIndex(workdir)
    own = (training for training in index.trainings() if parent in index.models(training))
    training = next(own, None)
    return index.open(training.corpus, Corpus) if training else FinishedRun(workdir).corpus


def parent_of(index: ModelIndex, config: Config, text: GivenText) -> Model | None:
    """A fine-tuning that is repeated in its parent's directory starts from that parent, not from itself."""
    if not config.init_from:
        return None
    newest = FinishedRun(config.init_from).models[0]
    if not config.init_from.samefile(index.workdir):
        return newest
    paths = (index.workdir / ARTIFACTS / name for name in inventory_of(index.workdir).names("train"))
    of_format1 = [
        model for path in paths if (path / "model.keras").exists() and (model := Model.sealed(path))
    ]
    models = {model.digest: model for model in of_format1}
    trainings = list(index.trainings())
    for parent in of_format1:  # Their parents were never written down.
        trainings += trainings_for(index, recipe_of(config, config.members[0], text, parent), text, parent)
    recipes = {}
    for training in trainings:
        for model in index.models(training):
            models[model.digest], recipes[model.digest] = model, training.recipe
    recipe = recipes.pop(newest.digest, None)
    while recipe and recipe.parent in models:
        if recipe.text == text.learnt_from:
            return models[recipe.parent]
        recipe = recipes.pop(recipe.parent, None)
    return newest
