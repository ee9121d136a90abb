"""The records stage: subword models, and sharded TFRecords of ids, orders and links."""

import sys
from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Alignment, Corpus, Facts, Model, Ordering, Records
from pipelines.runner import Component, Runner
from reorder_tf.sampling import spread
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import fitting_size

_SAMPLE = 100_000


@dataclass(frozen=True)
class MakeRecords(Component[Records]):
    stage, output = "records", Records

    corpus: Corpus
    alignment: Alignment
    ordering: Ordering
    orders: tuple[str, ...]
    vocabulary: int | None
    earlier: Model | None  # A model that is being fine-tuned keeps its vocabulary.

    def build(self, into: Path, runner: Runner) -> Facts:
        from beam_jobs.launch import run_job
        from beam_jobs.records import WriteRecords

        facts = self._save_codec(into)
        train, output = self.corpus.train, into / "tfrecords"
        orders = [self.ordering.orders(kind) for kind in self.orders]
        run_job(
            "Writing records",
            WriteRecords(train, self.alignment.links, orders, into, output),
            train,
            output,
            runner.beam_options,
        )
        return facts

    def _save_codec(self, into: Path) -> Facts:
        sources: list[str] = []
        targets: list[str] = []
        share = min(_SAMPLE / self.corpus.size, 1)
        for row in spread(self.corpus.sentences(), self.corpus.size, _SAMPLE):
            sources += map(sys.intern, row.source)
            targets += map(sys.intern, row.target)
        size = self.vocabulary or fitting_size(round(len(targets) / share))
        codec = (
            Codec.load(self.earlier.path)
            if self.earlier
            else Codec.train(self.corpus.rules, sources, targets, size)
        )
        codec.save(into)
        pieces = sum(len(codec.target_subwords.encode(word)) for word in targets)
        return {
            "vocabulary": {"source": len(codec.source_subwords), "target": len(codec.target_subwords)},
            "target_pieces": round(pieces / share) + self.corpus.size,
        }
