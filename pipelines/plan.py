"""Decides once, before any stage, whether a run is new, continued or finished."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from pipelines.artifacts import MANIFEST, Artifact, Corpus, Facts, Model, Vocabulary
from pipelines.config.run import Config
from pipelines.corpus import example
from pipelines.corpus.given_text import GivenText
from pipelines.corpus.inheritance import Parent, is_foreign
from pipelines.store import migrations
from pipelines.store.approved import Approved
from pipelines.store.finished_run import FinishedRun
from pipelines.store.layout import EXAMPLE, STAGES
from pipelines.store.model_index import ModelIndex, Training
from pipelines.store.recipe import EPOCHS, Recipe, given_settings, recipe_of
from reorder_tf.errors import InputError
from reorder_tf.evaluation.scores import check_tokenizer
from reorder_tf.graph.additions import TextPair
from reorder_tf.pretrained.choosing import choose_translator
from reorder_tf.pretrained.encoder import find_encoder
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.stores.address import located
from reorder_tf.runtime.stores.copies import fetched
from reorder_tf.serving.versions import GRAPH
from reorder_tf.text.codec import Codec
from reorder_tf.text.pretrained_use import Origin
from reorder_tf.text.rules import TextRules

PREPARING = STAGES[STAGES.index("text") : STAGES.index("train")]


class Network(NamedTuple):
    """A member of the ensemble, and its training if that has begun."""

    recipe: Recipe
    training: Training | None


@dataclass(frozen=True)
class Plan:
    """What a run asks for, and what it takes from earlier runs."""

    config: Config
    text: GivenText
    approved: Approved
    start: Model | None  # The model that --init-from names.
    parent: Parent | None  # None also if that model is of another language pair.
    networks: Sequence[Network]
    recipe: Recipe  # For the stages that the networks share.
    holds_out_test: bool
    rules: tuple[TextRules, TextRules] | None  # None if they are to be learnt.
    encoder: Origin | None
    translator: Origin | None
    # A continued run reuses what it began with, even if today's code would build it differently.
    corpus: Corpus | None = None
    vocabulary: Vocabulary | None = None
    facts: Facts = field(default_factory=dict)
    # A finished run has all its models. `prepared` is what the cache still holds of their earlier stages.
    models: Sequence[Model] = ()
    prepared: dict[str, Artifact] = field(default_factory=dict)
    began: float = field(default_factory=lambda: time.monotonic())

    @property
    def parent_model(self) -> Model | None:
        return self.parent.model if self.parent else None

    @property
    def syntheses(self) -> list[str]:
        """The ways in which this run must make up sources for monolingual text."""
        is_needed = self.config.monolingual and not self.models
        return list(dict.fromkeys(self.recipe.resolved["synthetic"])) if is_needed else []

    def epochs(self, training: Training) -> int | None:
        return given_settings(self.config).get(EPOCHS, training.usual_epochs)


def plan_run(config: Config, until: str) -> Plan:
    """Plans a run in a claimed work directory. It reads the user's files, so a fault in them shows early."""
    check_tokenizer(config.bleu_tokenizer)
    check_base_path(config.base_path)
    index, plan = ModelIndex(config.home), _new(config)
    if begun := next((network.training for network in plan.networks if network.training), None):
        plan = _continued(plan, begun, index)
        return plan if until in PREPARING else _finished(plan, begun, index) or plan
    return plan


def check_base_path(base: Path) -> None:
    """Refuses a file or a SavedModel where a base path is meant."""
    if located(base).is_file() or located(base / GRAPH).exists():
        raise InputError(
            f"--export-dir names the directory above the numbered versions, which {base} is not."
        )


def _new(config: Config) -> Plan:
    text = GivenText(example.write_corpus(config.home / EXAMPLE) if config.is_example else config.data)
    earlier = FinishedRun(config.init_from) if config.init_from else None
    migrations.adopt(config, text, earlier.models[0] if earlier else None)
    parent = _parent_of(earlier, config.home, text) if earlier else None
    start = parent.model if parent else None
    if transfers := bool(parent and parent.is_foreign):
        say(f"{config.init_from} is of another language pair, so it gives only its weights.")
        parent = None
    encoder, approved = _encoder(config, parent), _approved(config, text, parent)
    translator = _translator(config, start)
    recipes = [
        recipe_of(config, member, text, start, transfers, encoder, approved.taught, translator)
        for member in config.members
    ]
    networks = list(map(Network, recipes, _trainings_of(ModelIndex(config.home), recipes, text)))
    rules = _rules_of(parent.model) if parent else None
    return Plan(
        config,
        text,
        approved,
        start,
        parent,
        networks,
        recipes[0],
        text.needs_test,
        rules,
        encoder,
        translator,
    )


def _approved(config: Config, text: GivenText, parent: Parent | None) -> Approved:
    """The saved corrections and terms, with those that the run inherits, takes back and adds."""

    def pairs() -> Iterator[TextPair]:
        yield from (row[2:] for row in text.rows())
        yield from (unit[:2] for unit in (parent.corpus.remembered() if parent else ()))

    approved = Approved.stored(config.home)
    if config.init_from and not config.init_from.samefile(config.home):
        approved = approved.under(Approved.stored(config.init_from), shares_languages=bool(parent))
    approved = approved.amended(config, config.data.encoding, pairs)
    return approved if config.dictionary is None else approved.to_be_taught()


def _encoder(config: Config, parent: Parent | None) -> Origin | None:
    """The pretrained encoder to use. A fine-tuning keeps its parent's."""
    asked = None if config.encoder is None else find_encoder(config.encoder)
    inherited = Codec.load(parent.model.path).encoder if parent else None
    if asked and inherited and asked.revision != inherited.origin.revision:
        raise InputError(
            f"The --init-from model has learnt with another encoder, {inherited.origin.label} at revision "
            f"{inherited.origin.revision[:7]}. Leave --encoder out."
        )
    return asked or (inherited.origin if inherited else None)


def _translator(config: Config, start: Model | None) -> Origin | None:
    """The pretrained translator to fine-tune. With --init-from, it is the one that model began with."""
    if not start:
        return None if config.pretrained is None else choose_translator(config.pretrained, config.languages)
    use = Codec.load(start.path).translator
    if use and config.encoder is not None:
        raise InputError("The --init-from model is a pretrained translator, so leave --encoder out.")
    if config.pretrained is not None and (
        not use or choose_translator(config.pretrained, use.languages).revision != use.origin.revision
    ):
        raise InputError(
            f"The --init-from model did not start from {config.pretrained}. Give only one of them."
        )
    return use.origin if use else None


def _continued(plan: Plan, begun: Training, index: ModelIndex) -> Plan:
    start = index.start(begun)
    return replace(
        plan,
        recipe=begun.recipe,
        holds_out_test=begun.holds_out_test,
        rules=_rules_of(start),
        corpus=Corpus.intact(index.workdir / begun.corpus),
        vocabulary=Vocabulary(start.path, start.digest),
    )


def _finished(plan: Plan, begun: Training, index: ModelIndex) -> Plan | None:
    """The plan of a run that need not train, or None if a model is missing or an artifact is damaged."""
    minutes = plan.config.time_limit
    places = (
        index.place(training, plan.epochs(training), minutes) for _, training in plan.networks if training
    )
    models = [model for place in places if (model := Model.intact(place))]
    paths = {stage: fetched(index.workdir / path) for stage, path in begun.sources.items()}
    cached = {stage: path for stage, path in paths.items() if (path / MANIFEST).exists()}
    intact = {stage: artifact for stage, path in cached.items() if (artifact := Artifact.intact(path))}
    if len(models) < len(plan.networks) or len(intact) < len(cached):
        return None
    return replace(plan, models=models, prepared=intact, facts=begun.facts)


def _rules_of(model: Model) -> tuple[TextRules, TextRules]:
    codec = Codec.load(model.path)
    return codec.source.rules, codec.target.rules


def _trainings_of(index: ModelIndex, recipes: Sequence[Recipe], text: GivenText) -> list[Training | None]:
    """Each recipe's earlier training, or None. Those found share a tokenizer, as an ensemble must."""
    found: list[Training | None] = []
    shared = None
    for recipe in recipes:
        candidates = index.find(recipe, text.needs_test)
        codecs = [Codec.load(index.start(training).path) for training in candidates]
        shared = shared or next(iter(codecs), None)
        found.append(candidates[codecs.index(shared)] if shared and shared in codecs else None)
    return found


def _parent_of(run: FinishedRun, workdir: Path, text: GivenText) -> Parent:
    """Chooses the model of `run` that a fine-tuning of `text` in `workdir` starts from."""
    index, model = run.index, run.models[0]
    trainings = {found.digest: training for training in index.trainings() for found in index.models(training)}
    repeated = _repeated(text, model, trainings, index) if index.workdir.samefile(workdir) else None
    model = repeated[1] if repeated else model
    corpus = index.open(trainings[model.digest].corpus, Corpus) if model.digest in trainings else run.corpus
    transfers = repeated[0].transfers if repeated else is_foreign(corpus, run.config.languages, text)
    return Parent(model, corpus, run.ledger, transfers)


def _repeated(
    text: GivenText, newest: Model, trainings: dict[str, Training], index: ModelIndex
) -> tuple[Recipe, Model] | None:
    """Finds the recipe and parent of an earlier fine-tuning on `text`, among the ancestors of `newest`.

    When that command is repeated in its parent's directory, it must not fine-tune its own result.
    """
    models, training = {model.digest: model for model in index.every_model()}, trainings.get(newest.digest)
    while training and (parent := models.pop(training.recipe.parent or "", None)):
        if training.recipe.text == text.learnt_from:
            return training.recipe, parent
        training = trainings.get(parent.digest)
    return None
