"""Runs an experiment's trials in one work directory, so that they share every stage that they can."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from pipelines.artifacts import Alignment, Answers, Corpus
from pipelines.config.run import Config
from pipelines.experiment.answer import Answer
from pipelines.experiment.figures import Figures, Outcome, Texts, study_figures
from pipelines.experiment.forecast import Forecast
from pipelines.experiment.phrase_based import PhraseBased
from pipelines.experiment.plan import Study, Trial, trials
from pipelines.experiment.rows import SMT, UPPER_BOUND
from pipelines.experiment.sentences import explained_sentences
from pipelines.experiment.upper_bound import AnswerInReferenceOrder
from pipelines.runner import Component, Context, Runner
from pipelines.running import advance
from reorder_tf.errors import InputError
from reorder_tf.formats.readers import read_two_files
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.storage import read_json
from reorder_tf.serving.versions import DESCRIPTION


class Experiment:
    def __init__(self, seeds: Mapping[str, int], beam_options: Sequence[str]) -> None:
        self._seeds, self._beam_options = seeds, beam_options
        self._forecast = Forecast()

    def run(self, studies: Sequence[Study]) -> Iterator[list[Figures]]:
        """Yields all figures so far, whenever a study has finished a seed."""
        prepared = []
        for study in studies:
            corpus = self._advance(study.config, "corpus").made["corpus"][-1]
            prepared.append((study.config, corpus, _texts(study, corpus)))
            for trial in trials(study.config, self._seeds):
                self._forecast.expect(trial.config, corpus.size)
        say(str(self._forecast))
        finished: list[Figures] = []
        for config, corpus, texts in prepared:
            for figures in self._study(config, corpus, texts):
                yield [*finished, figures]
            finished.append(figures)

    def _study(self, config: Config, corpus: Corpus, texts: Texts) -> Iterator[Figures]:
        shared = self._advance(config, "preorder")
        (alignment,), (ordering,) = shared.made["align"], shared.made["preorder"]
        sentences = explained_sentences(corpus, alignment, ordering, *texts["test"])
        sources = {name: own for name, (own, _) in texts.items()}
        outcomes = []
        for seed, own in groupby(trials(config, self._seeds), lambda trial: trial.seed):
            for trial in own:
                say(f"{config.name}, {corpus.size:,} pairs: {trial.row}, seed {seed}. {self._forecast}")
                outcomes.append(
                    Outcome(SMT, seed, [], shared.run(PhraseBased(corpus, sources)).by_text)
                    if trial.row == SMT
                    else self._neural(trial, texts, alignment)
                )
            figures = study_figures(outcomes, texts, sentences, config.bleu_tokenizer)
            yield {"name": config.name, "pairs": corpus.size, **figures}

    def _neural(self, trial: Trial, texts: Texts, alignment: Alignment) -> Outcome:
        runner = self._advance(trial.config, "export")
        models = [model.facts for model in runner.made["train"]]
        self._forecast.finish(trial.config, (model["history"][-1]["seconds"] for model in models))
        export = runner.made["export"][0]
        answering: Component[Answers] = Answer(export, {name: own for name, (own, _) in texts.items()})
        if trial.row == UPPER_BOUND:
            # That export is rl-hg's. It lends its search settings, and never sees a reference's order.
            stored = read_json(export.path / DESCRIPTION)
            answering = AnswerInReferenceOrder(
                runner.made["train"][0], alignment, stored["beam"], stored["length_penalty"], dict(texts)
            )
        return Outcome(trial.row, trial.seed, models, runner.run(answering).by_text)

    def _advance(self, config: Config, until: str) -> Runner:
        runner = Runner(Context(config.home.absolute(), self._beam_options), until, shows_reuse=False)
        advance(config, runner, is_trial=True)
        runner.until = "evaluate"  # For the trial's own components.
        return runner


def _texts(study: Study, corpus: Corpus) -> Texts:
    texts = {split: corpus.held_out(split) for split in ("dev", "test")}
    for source, target in study.more_tests:
        pairs = list(read_two_files(source, target, study.config.data.encoding))
        if not pairs:
            raise InputError(f"{source} is empty.")
        name = str(source.absolute()) if source.stem in texts else source.stem
        texts[name] = [pair.source for pair in pairs], [pair.target for pair in pairs]
    return texts
