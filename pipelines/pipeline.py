"""The pipeline: the components, wired together."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pipelines.artifacts import (
    MANIFEST,
    Alignment,
    Artifact,
    Corpus,
    Export,
    Model,
    Ordering,
    Records,
    Synthetic,
    digest_of,
)
from pipelines.blessing import objection
from pipelines.components.align import Align, ImportLinks
from pipelines.components.corpus import CleanCorpus
from pipelines.components.evaluate import Evaluate
from pipelines.components.export import ExportModels
from pipelines.components.preorder import Preorder
from pipelines.components.push import push
from pipelines.components.records import MakeRecords
from pipelines.components.retest import Retest
from pipelines.components.subset import Subset
from pipelines.components.synthesize import BackTranslate, Synthesize, WordByWord
from pipelines.components.text import Annotate
from pipelines.components.train import Train
from pipelines.config.run import Config, usual_epochs
from pipelines.corpus import example
from pipelines.corpus.given_text import GivenText
from pipelines.corpus.monolingual import Monolingual, read_monolingual
from pipelines.corpus.reverse import reverse_config
from pipelines.reports.model_card import model_card
from pipelines.reports.review import write_review
from pipelines.reports.verdict import SPLIT_NAMES
from pipelines.runner import Component, Runner
from pipelines.store.approved import Approved
from pipelines.store.lookup import corpus_of, parent_of, trainings_of
from pipelines.store.model_index import Current, ModelIndex, Training
from pipelines.store.recipe import EPOCHS, Recipe, given_settings, recipe_of
from pipelines.store.workdir import EXAMPLE, STAGES, SUMMARY, SUMMARY_FORMAT, claimed
from reorder_tf.errors import InputError
from reorder_tf.evaluation.scores import check_tokenizer
from reorder_tf.runtime.deadline import Deadline
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.storage import write_json
from reorder_tf.settings import AlignSettings, PreorderSettings
from reorder_tf.text.codec import Codec
from reorder_tf.text.languages import bleu_tokenizer

Output = TypeVar("Output", bound=Artifact)
_PREPARING = STAGES[STAGES.index("text") : STAGES.index("train")]


class Plan(NamedTuple):
    """What a run asks for, and how much of it the index has."""

    text: GivenText
    parent: Model | None  # The model that is fine-tuned.
    recipes: list[Recipe]  # One for each member.
    trainings: list[Training | None]  # Likewise.

    @property
    def begun(self) -> Training | None:
        """The training whose corpus and codec the whole run keeps to, though today's might differ."""
        return next(filter(None, self.trainings), None)


class Pipeline:
    """Fills in `summary` as it goes. Its methods yield the name of each stage that they finish."""

    def __init__(
        self, config: Config, beam_options: Sequence[str] = (), quiet: bool = False, force_push: bool = False
    ) -> None:
        self.config, self._force_push = config, force_push
        self.workdir = config.workdir or Path("work", config.name)
        self.base = config.export_dir or Path("saved_models", config.name)
        self.runner, self.index = Runner(self.workdir, beam_options, quiet), ModelIndex(self.workdir)
        self._made: list[Artifact] = []
        self._began = time.monotonic()
        self._monolingual: Monolingual | None = None
        self.tokenize = config.tokenize or bleu_tokenizer(config.data.languages[1], config.data.pretokenized)
        check_tokenizer(self.tokenize)
        if self.base.is_file() or (self.base / "saved_model.pb").exists():
            raise InputError(
                f"--export-dir names the directory above the numbered versions, which {self.base} is not."
            )
        self.summary: dict[str, Any] = {
            "format": SUMMARY_FORMAT,
            "name": config.name,
            "config": config.model_dump(mode="json", exclude_none=True),
            "artifacts": {},
        }

    def run(self, until: str = "push") -> dict[str, Any]:
        with claimed(self.workdir):
            self.advance(until, make_current=True)
            write_json(self.workdir / SUMMARY, self.summary)
        return self.summary

    def advance(self, until: str, make_current: bool = False) -> None:
        """The caller has claimed the work directory."""
        for stage in self._stages(until):
            if stage == "train" and make_current:
                self._make_current()
            # Of several workers, the first alone exports.
            if stage == until or (stage == "train" and not _is_chief()):
                break

    def made(self, kind: type[Output]) -> list[Output]:
        return [artifact for artifact in self._made if isinstance(artifact, kind)]

    @property
    def languages(self) -> tuple[str, str]:
        return example.LANGUAGES if self.config.is_example else self.config.data.languages

    @cached_property
    def approved(self) -> Approved:
        return Approved.in_force(self.config, self.workdir, self.languages)

    def publish(self, corpus: Corpus, models: Sequence[Model]) -> Iterator[str]:
        config, held = self.config, corpus.part("train", "raw", "inherited.json", "dev.json")
        exporting = ExportModels(
            tuple(models), config.decode, held, config.remember, self.approved, config.protect, self.languages
        )
        export = self._make(exporting)
        self.summary |= export.facts
        self.summary["export"] = {
            "path": str(export.path),
            "pushed": False,
            "reason": "the run stopped before push",
        }
        yield "export"
        splits = tuple(split for split in SPLIT_NAMES if corpus.pairs(split))
        evaluate = Evaluate(export, corpus, self.tokenize, splits)
        evaluation = self._make(evaluate)
        self.summary |= {
            name: evaluation.facts[name] for name in ("scores", "network_scores", "floors", "spans")
        }
        self.summary["review"] = str(write_review(self.workdir, self.summary, corpus, evaluation))
        yield "evaluate"
        self.approved.keep_in(self.workdir)
        object_to = partial(
            objection, evaluate, evaluation, exporting, self.base, self.runner, self._force_push
        )
        card = model_card(self.summary)
        self.summary["export"] = push(export, self.base, card, object_to, self.languages, exporting.networks)
        yield "push"

    def _stages(self, until: str) -> Iterator[str]:
        _ = self.approved  # A fault in these files must show before hours of training.
        plan = self._plan()
        corpus = self._corpus(plan)
        self.summary |= corpus.facts
        if self.config.monolingual:
            self._monolingual = read_monolingual(self.config.monolingual, self.config.data.encoding, corpus)
            say(str(self._monolingual))
        yield "corpus"
        if until in _PREPARING or not (models := self._finished_models(plan)):
            yield from self._prepare(plan, corpus)
            models = [self._train(plan, corpus, member) for member in range(len(plan.recipes))]
        self.summary["models"] = [model.facts for model in models]
        yield "train"
        yield from self.publish(corpus, models)

    def _plan(self) -> Plan:
        config = self.config
        text = GivenText(example.write_corpus(self.workdir / EXAMPLE) if config.is_example else config.data)
        parent = parent_of(self.index, config, text)
        recipes = [recipe_of(config, member, text, parent) for member in config.members]
        return Plan(text, parent, recipes, trainings_of(self.index, recipes, text, parent))

    def _corpus(self, plan: Plan) -> Corpus:
        if plan.begun and (corpus := Corpus.sealed(self.index.workdir / plan.begun.corpus)):
            test = plan.text.own_splits["test"]
            if test and test != corpus.pairs("test"):
                return self._make(Retest(corpus, test))
            return self._note("corpus", self.runner.reuse("corpus", corpus))
        earlier = self.index.start(plan.begun) if plan.begun else plan.parent
        codec = Codec.load(earlier.path) if earlier else None
        rules = (codec.source.rules, codec.target.rules) if codec else None
        home = self.config.init_from
        inherited = corpus_of(plan.parent, home) if plan.parent and home else None
        name = "/".join(plan.parent.path.parts[-2:]) if plan.parent else ""
        corpus = self._make(CleanCorpus(plan.text, rules, home, inherited, name, bool(self.config.links)))
        if self.config.train_pairs and self.config.train_pairs < corpus.size:
            return self._make(Subset(corpus, self.config.train_pairs))
        return corpus

    def _finished_models(self, plan: Plan) -> list[Model]:
        """Every member's, or none. With all of them, nothing before the train stage needs to be built."""
        minutes = self.config.time_limit
        places = [own and self.index.place(own, self._epochs(own), minutes) for own in plan.trainings]
        models = [model for place in places if place and (model := Model.sealed(place))]
        if not plan.begun or len(models) < len(places):
            return []
        # The summary still names what they were made from, if the cache has it, and never a damaged artifact.
        paths = {stage: self.index.workdir / path for stage, path in plan.begun.sources.items()}
        cached = {stage: Artifact.sealed(path) for stage, path in paths.items() if (path / MANIFEST).exists()}
        if not all(cached.values()):
            return []
        for stage, artifact in cached.items():
            if artifact:
                self._note(stage, self.runner.reuse(stage, artifact))
        self.summary |= plan.begun.facts
        return [self._note("train", self.runner.reuse("train", model)) for model in models]

    def _prepare(self, plan: Plan, whole: Corpus) -> Iterator[str]:
        config, recipe = self.config, plan.begun.recipe if plan.begun else plan.recipes[0]
        corpus = whole.part("train", "rules.json")
        aligning = AlignSettings(**recipe.section("align"))
        preordering = PreorderSettings(**recipe.section("preorder"))
        annotation = self._make(Annotate(corpus, preordering.sample, config.classes, config.treebank))
        yield "text"
        alignment: Alignment = self._make(
            ImportLinks(corpus, config.links) if config.links else Align(corpus, aligning)
        )
        yield "align"
        ordering = self._make(Preorder(corpus, annotation, alignment, preordering))
        self.summary |= ordering.facts
        yield "preorder"
        synthetic = tuple(self._synthetic(recipe, whole, alignment, ordering))
        records_for = partial(
            MakeRecords, corpus, alignment, ordering, preordering.orders, config.vocabulary, synthetic
        )
        component = records_for(plan.parent)
        if plan.begun:
            # The records that it began with serve if the cache has them. Any others are given its codec.
            start, place = self.index.start(plan.begun), component.place(self.index.workdir)
            if not (place.exists() and self.index.relative(place) == plan.begun.sources["records"]):
                component = records_for(start)
        records = self.runner.run(component)
        if plan.begun and Codec.load(records.path) != Codec.load(start.path):
            records = self.runner.run(records_for(start))
        self.summary |= self._note("records", records).facts
        yield "records"

    def _synthetic(
        self, recipe: Recipe, whole: Corpus, alignment: Alignment, ordering: Ordering
    ) -> Iterator[Synthetic]:
        if not self._monolingual:
            return
        shared = whole.part("train", "rules.json"), alignment, ordering, self._monolingual.lines
        for method in dict.fromkeys(recipe.resolved["synthetic"]):
            component: Synthesize
            if method == "back_translated":
                component = BackTranslate(*shared, self._reverse_export(whole))
            else:
                settings = PreorderSettings(**recipe.section("preorder"))
                component = WordByWord(*shared, settings, method == "reordered")
            yield self._note("synthetic", self.runner.run(component))

    def _reverse_export(self, corpus: Corpus) -> Export:
        say("Back-translation needs the opposite direction, which is trained first.")
        config = reverse_config(self.config, corpus, self.workdir, self.languages)
        reverse = Pipeline(config, self.runner.beam_options)
        reverse.runner.shows_warnings = False  # They would repeat ours, or speak of files that we wrote.
        with claimed(reverse.workdir):
            reverse.advance("export", make_current=True)
        say("The opposite direction is ready.")
        return reverse.made(Export)[0]

    def _train(self, plan: Plan, corpus: Corpus, member: int) -> Model:
        training = plan.trainings[member] or self._begin(plan, corpus, plan.recipes[member])
        epochs, records, deadline = self._epochs(training), self.made(Records)[0], None
        if self.config.time_limit:
            held_out = sum(len(source) for split in SPLIT_NAMES for source, _ in corpus.pairs(split))
            members = len(plan.recipes)
            deadline = Deadline(self.config.time_limit, self._began, members - member, members * held_out)
        return self._make(Train(training, epochs, corpus, records, self.tokenize, plan.parent, deadline))

    def _begin(self, plan: Plan, corpus: Corpus, recipe: Recipe) -> Training:
        (ordering,), (records,) = self.made(Ordering), self.made(Records)
        holds_out_test = plan.begun.holds_out_test if plan.begun else not plan.text.own_splits["test"]
        # With these in its name, a checkpoint never meets another codec or preorderer.
        key = digest_of([recipe.model_dump(), holds_out_test, ordering.digest, records.digest])
        training = Training(
            name=f"{recipe.resolved['model.variant']}-{key[:12]}",
            recipe=recipe,
            usual_epochs=usual_epochs(recipe.preset),
            corpus=plan.begun.corpus if plan.begun else self.index.keep(corpus),
            holds_out_test=holds_out_test,
            sources={stage: self.summary["artifacts"][stage][0] for stage in _PREPARING},
            facts={**ordering.facts, **records.facts},
        )
        self.index.begin(training, records.path, ordering.path)
        return training

    def _epochs(self, training: Training) -> int | None:
        return given_settings(self.config).get(EPOCHS, training.usual_epochs)

    def _make_current(self) -> None:
        models, corpus = self.summary["artifacts"]["train"], self.index.keep(self.made(Corpus)[-1])
        self.index.make_current(Current(config=self.summary["config"], models=models, corpus=corpus))

    def _make(self, component: Component[Output]) -> Output:
        return self._note(component.stage, self.runner.run(component))

    def _note(self, stage: str, artifact: Output) -> Output:
        self._made.append(artifact)
        self.summary["artifacts"].setdefault(stage, []).append(self.index.relative(artifact.path))
        return artifact


def _is_chief() -> bool:
    cluster = json.loads(os.environ.get("TF_CONFIG", "{}"))
    task = cluster.get("task", {})
    first = "chief" if "chief" in cluster.get("cluster", {}) else "worker"
    return (task.get("type", first), task.get("index", 0)) == (first, 0)
