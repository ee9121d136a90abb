"""Finds the trainings that a run can take up, and the model that it fine-tunes."""

from collections.abc import Sequence
from pathlib import Path

from pipelines.artifacts import Corpus, Model
from pipelines.corpus.given_text import GivenText
from pipelines.corpus.inheritance import Parent, is_foreign
from pipelines.store.finished_run import FinishedRun
from pipelines.store.model_index import ModelIndex, Training
from pipelines.store.recipe import Recipe
from reorder_tf.text.codec import Codec


def trainings_of(index: ModelIndex, recipes: Sequence[Recipe], text: GivenText) -> list[Training | None]:
    """One for each recipe, or None where training must begin. Those found share a codec, as members must."""
    found: list[Training | None] = []
    shared = None
    for recipe in recipes:
        candidates = index.find(recipe, text.needs_test)
        codecs = [Codec.load(index.start(training).path) for training in candidates]
        shared = shared or next(iter(codecs), None)
        found.append(candidates[codecs.index(shared)] if shared and shared in codecs else None)
    return found


def parent_of(run: FinishedRun, workdir: Path, text: GivenText) -> Parent:
    """What `run` offers to a fine-tuning of `text` in `workdir`."""
    index, model = run.index, run.models[0]
    trainings = {own.digest: training for training in index.trainings() for own in index.models(training)}
    repeated = _repeated(text, model, trainings, index) if index.workdir.samefile(workdir) else None
    model = repeated[1] if repeated else model
    corpus = index.open(trainings[model.digest].corpus, Corpus) if model.digest in trainings else run.corpus
    transfers = repeated[0].transfers if repeated else is_foreign(corpus, run.config.languages, text)
    return Parent(model, corpus, run.ledger, transfers)


def _repeated(
    text: GivenText, newest: Model, trainings: dict[str, Training], index: ModelIndex
) -> tuple[Recipe, Model] | None:
    """A fine-tuning that is repeated in its parent's directory starts from that parent, not from itself."""
    models, training = {model.digest: model for model in index.every_model()}, trainings.get(newest.digest)
    while training and (parent := models.pop(training.recipe.parent or "", None)):
        if training.recipe.text == text.learnt_from:
            return training.recipe, parent
        training = trainings.get(parent.digest)
    return None
