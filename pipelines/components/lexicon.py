"""The lexicon of a corpus, which training, the export's check and evaluation all read."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Corpus, Facts, StoredLexicon
from pipelines.runner import Component, Context
from pipelines.store.finished_run import FinishedRun
from pipelines.store.layout import LEXICON, LEXICON_REPORT
from reorder_tf.data.shards import read_shards, shard_name, write_shard
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.lexicon.report import negation_warnings, negators_line, report
from reorder_tf.runtime.storage import atomic, remove
from reorder_tf.text.rules import Splitter

_MOST_PAIRS = 100_000


@dataclass(frozen=True)
class LearnLexicon(Component[StoredLexicon]):
    stage, output, aside = "text", StoredLexicon, "lexicon"

    corpus: Corpus
    languages: tuple[str, str]
    negators: tuple[str, ...]  # Those that the user has named.

    def build(self, into: Path, context: Context) -> Facts:
        from beam_jobs.launch import run_job
        from beam_jobs.prepare import LearnWords

        sample, learnt = into / "sample", into / "learnt"
        sample.mkdir()
        write_shard(sample, shard_name(0), self.corpus.word_pairs(_MOST_PAIRS))
        job = LearnWords(sample, self.corpus.rules, self.languages, self.negators, learnt)
        run_job("Learning the lexicon", job, sample, learnt, context.beam_options, sums_up=True)
        (lexicon,) = map(Lexicon.model_validate, read_shards(learnt))
        for scratch in sample, learnt:
            remove(scratch)
        lexicon.save(into)
        (into / StoredLexicon.REPORT).write_text(report(lexicon), encoding="utf-8")
        return {
            "negators": negators_line(lexicon),
            "checks_negation": lexicon.checks_negation,
            "warnings": list(negation_warnings(lexicon, self.negators)),
        }

    def learn(self) -> Lexicon:
        """The lexicon, learnt in this process and not stored."""
        splitters = list(map(Splitter, self.corpus.rules))
        return Lexicon.learn(self.corpus.word_pairs(_MOST_PAIRS), splitters, self.languages, self.negators)


def keep_lexicon(stored: StoredLexicon, workdir: Path) -> None:
    """Copies it out of the cache: beside the trained models, and as a report."""
    for name, place in (Lexicon.FILE, LEXICON), (StoredLexicon.REPORT, LEXICON_REPORT):
        with atomic(workdir / place) as partial:
            shutil.copyfile(stored.path / name, partial)


def lexicon_of(workdir: Path) -> Lexicon:
    """A finished work directory's lexicon. That of an earlier release has none, so it is learnt now."""
    run = FinishedRun(workdir)
    if (workdir / LEXICON).exists():
        return Lexicon.load((workdir / LEXICON).parent)
    return LearnLexicon(run.corpus, run.config.languages, ()).learn()
