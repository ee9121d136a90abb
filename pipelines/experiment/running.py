"""Runs an experiment's trials in one work directory, so that they share every stage that they can."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Any

from pipelines.artifacts import Answers, Corpus, Model
from pipelines.config.run import Config
from pipelines.experiment.answer import AnswerTrial
from pipelines.experiment.phrase_based import PhraseBased
from pipelines.experiment.plan import SMT, UPPER_BOUND, Forecast, Study, Trial, trials
from pipelines.experiment.reference_links import LinkReferences, ReferenceLinks, explained_sentences
from pipelines.experiment.report import Figures, Texts, TrialResult, study_figures
from pipelines.plan import Plan
from pipelines.runner import Component, Context, Runner
from pipelines.running import advance
from reorder_tf.errors import InputError
from reorder_tf.formats.readers import read_two_files
from reorder_tf.preorder import Preorderer
from reorder_tf.runtime.progress import say
from reorder_tf.text.codec import Codec
from reorder_tf.text.pretrained_use import EncoderUse


class Experiment:
    """Trains and scores the rows in `seeds`, each with that many seeds."""

    def __init__(self, seeds: Mapping[str, int], beam_options: Sequence[str]) -> None:
        self._seeds, self._beam_options = seeds, beam_options
        self._forecast = Forecast()

    def run(self, studies: Sequence[Study]) -> Iterator[list[Figures]]:
        """Yields all figures so far, whenever a study has finished a seed."""
        prepared = []
        for study in studies:
            corpus = self._advance(study.config, "corpus")[0].made["corpus"][-1]
            texts = _texts(study, corpus)
            prepared.append((study.config, corpus, texts))
            for trial in trials(study.config, self._seeds):
                self._forecast.expect(
                    trial.config, corpus.size, sum(len(lines) for lines, _ in texts.values())
                )
        say(str(self._forecast))
        finished: list[Figures] = []
        for config, corpus, texts in prepared:
            for figures in self._study(config, corpus, texts):
                yield [*finished, figures]
            finished.append(figures)

    def _study(self, config: Config, corpus: Corpus, texts: Texts) -> Iterator[Figures]:
        runner, plan = self._advance(config, "align")
        encoder, alignment = _encoder_use(plan, runner), runner.made["align"][0]
        sources = {name: lines for name, (lines, _) in texts.items()}
        shared: dict[str, Any] = {}

        @cache
        def links(text: str) -> ReferenceLinks:
            return runner.run(LinkReferences(corpus, alignment, encoder, *texts[text]))

        def answering(row: str, models: tuple[Model, ...]) -> Component[Answers]:
            if row == SMT:
                return PhraseBased(corpus, config.bleu_tokenizer, sources)
            given = tuple(map(links, texts)) if row == UPPER_BOUND else ()
            language = config.languages[1]
            return AnswerTrial(models, config.decode, corpus, plan.approved, language, sources, given, shared)

        results, sentences = [], None
        trained: list[Model] = []
        for seed, of_seed in groupby(trials(config, self._seeds), lambda trial: trial.seed):
            for trial in of_seed:
                say(f"{config.name}, {corpus.size:,} pairs: {trial.row}, seed {seed}. {self._forecast}")
                trained += (models := self._models(trial))
                answers = runner.run(answering(trial.row, models)).by_text
                results.append(TrialResult(trial.row, seed, [model.facts for model in models], answers))
            preorderer = Preorderer.load(trained[0].path) if trained else None
            sentences = sentences or explained_sentences(corpus, preorderer, links("test"), *texts["test"])
            yield {
                "name": config.name,
                "pairs": corpus.size,
                "encoder": encoder and encoder.origin.label,
                "translator": plan.translator and plan.translator.label,
                **study_figures(results, texts, sentences, config.bleu_tokenizer),
            }

    def _models(self, trial: Trial) -> tuple[Model, ...]:
        models = [] if trial.row == SMT else self._advance(trial.config, "train")[0].made["train"]
        self._forecast.finish(trial.config, (model.facts["history"][-1]["seconds"] for model in models))
        return tuple(models)

    def _advance(self, config: Config, until: str) -> tuple[Runner, Plan]:
        runner = Runner(Context(config.home.absolute(), self._beam_options), until, shows_reuse=False)
        plan = advance(config, runner, is_trial=True)
        runner.until = "evaluate"  # The experiment's components belong to that stage.
        return runner, plan


def _encoder_use(plan: Plan, runner: Runner) -> EncoderUse | None:
    if plan.vocabulary:
        return Codec.load(plan.vocabulary.path).encoder
    return runner.made["encoder"][0].use if plan.encoder else None


def _texts(study: Study, corpus: Corpus) -> Texts:
    """The sources and references of dev, test and each further test set."""
    texts = {split: corpus.held_out(split) for split in ("dev", "test")}
    for source, target in study.more_tests:
        pairs = list(read_two_files(source, target, study.config.data.encoding))
        if not pairs:
            raise InputError(f"{source} is empty.")
        name = str(source.absolute()) if source.stem in texts else source.stem
        texts[name] = [pair.source for pair in pairs], [pair.target for pair in pairs]
    return texts
