"""The pipeline: the components, wired together."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pipelines import example
from pipelines.artifacts import Artifact, Corpus, Model
from pipelines.components.align import Align, ImportLinks
from pipelines.components.corpus import CleanCorpus
from pipelines.components.evaluate import Evaluate
from pipelines.components.export import ExportModels
from pipelines.components.preorder import Preorder
from pipelines.components.push import objection, push
from pipelines.components.records import MakeRecords
from pipelines.components.subset import Subset
from pipelines.components.text import Annotate
from pipelines.components.train import Train
from pipelines.config import Config, Member
from pipelines.model_card import model_card
from pipelines.runner import Component, Runner
from pipelines.workdir import EXAMPLE, FORMAT, SUMMARY, claimed, finished
from reorder_tf.errors import InputError
from reorder_tf.evaluation.scores import check_tokenizer
from reorder_tf.settings import ModelSettings
from reorder_tf.storage import write_json
from reorder_tf.text.codec import Codec
from reorder_tf.text.languages import bleu_tokenizer

Output = TypeVar("Output", bound=Artifact)


class Pipeline:
    """Fills in `summary` as it goes. Its methods yield the name of each stage that they finish."""

    def __init__(self, config: Config, beam_options: Sequence[str] = (), quiet: bool = False) -> None:
        self.config = config
        self.workdir = config.workdir or Path("work", config.name)
        self.base = config.export_dir or Path("saved_models", config.name)
        self.runner = Runner(self.workdir, beam_options, quiet)
        self._made: list[Artifact] = []
        self.tokenize = config.tokenize or bleu_tokenizer(config.data.languages[1], config.data.pretokenized)
        check_tokenizer(self.tokenize)
        if self.base.is_file() or (self.base / "saved_model.pb").exists():
            raise InputError(
                f"--export-dir names the directory above the numbered versions, which {self.base} is not."
            )
        settings = config.model_dump(mode="json", exclude_none=True)
        self.summary: dict[str, Any] = {
            "format": FORMAT,
            "name": config.name,
            "config": settings,
            "artifacts": {},
        }

    def run(self, until: str = "push") -> dict[str, Any]:
        with claimed(self.workdir):
            self.advance(until)
            write_json(self.workdir / SUMMARY, self.summary)
        return self.summary

    def advance(self, until: str) -> None:
        """The caller has claimed the work directory."""
        for stage in self.stages():
            # Of several workers, the first alone exports.
            if stage == until or (stage == "train" and not _is_chief()):
                break

    def made(self, kind: type[Output]) -> list[Output]:
        return [artifact for artifact in self._made if isinstance(artifact, kind)]

    def stages(self) -> Iterator[str]:
        config = self.config
        earlier = finished(config.init_from, "train", Model)[0] if config.init_from else None
        codec = Codec.load(earlier.path) if earlier else None
        data = example.write_corpus(self.workdir / EXAMPLE) if config.is_example else config.data
        corpus = self._make(CleanCorpus(data, (codec.source.rules, codec.target.rules) if codec else None))
        self.summary |= corpus.facts
        if config.train_pairs and config.train_pairs < corpus.size:
            corpus = self._make(Subset(corpus, config.train_pairs))
            self.summary |= corpus.facts
        yield "corpus"
        annotation = self._make(Annotate(corpus, config.preorder.sample, config.classes, config.treebank))
        yield "text"
        alignment = self._make(
            ImportLinks(corpus, config.links) if config.links else Align(corpus, config.align)
        )
        yield "align"
        ordering = self._make(Preorder(corpus, annotation, alignment, config.preorder))
        self.summary |= ordering.facts
        yield "preorder"
        records = self._make(
            MakeRecords(corpus, alignment, ordering, config.preorder.orders, config.vocabulary, earlier)
        )
        self.summary |= records.facts
        yield "records"
        models = [
            self._make(
                Train(
                    corpus,
                    ordering,
                    records,
                    self._model_settings(member, earlier),
                    config.train,
                    config.seed if member.seed is None else member.seed,
                    self.tokenize,
                    earlier,
                )
            )
            for member in config.ensemble or [Member()]
        ]
        self.summary["models"] = [model.facts for model in models]
        yield "train"
        yield from self.publish(corpus, models)

    def publish(self, corpus: Corpus, models: Sequence[Model]) -> Iterator[str]:
        export = self._make(ExportModels(tuple(models), self.config.decode))
        self.summary["export"] = {
            "path": str(export.path),
            "pushed": False,
            "reason": "the run stopped before push",
        }
        yield "export"
        evaluate = Evaluate(export, corpus, self.tokenize)
        evaluation = self._make(evaluate)
        self.summary["scores"] = evaluation.facts["scores"]
        yield "evaluate"
        self.summary["export"] = push(
            export,
            self.base,
            model_card(self.summary),
            partial(objection, evaluate, evaluation, self.base, self.runner),
        )
        yield "push"

    def _make(self, component: Component[Output]) -> Output:
        artifact = self.runner.run(component)
        self._made.append(artifact)
        self.summary["artifacts"].setdefault(component.stage, []).append(
            artifact.path.relative_to(self.runner.workdir).as_posix()
        )
        return artifact

    def _model_settings(self, member: Member, earlier: Model | None) -> ModelSettings:
        inherited = earlier.facts["model"] if earlier else {}
        own = {"variant": member.variant} if member.variant else {}
        return ModelSettings(**{**inherited, **self.config.model.model_dump(exclude_unset=True), **own})


def _is_chief() -> bool:
    cluster = json.loads(os.environ.get("TF_CONFIG", "{}"))
    task = cluster.get("task", {})
    first = "chief" if "chief" in cluster.get("cluster", {}) else "worker"
    return (task.get("type", first), task.get("index", 0)) == (first, 0)
