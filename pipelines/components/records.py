"""The records stage: subword models, and sharded TFRecords of ids, orders and links."""

import sys
from dataclasses import dataclass
from pathlib import Path

from beam_jobs.shards import read_shards
from pipelines.artifacts import Alignment, Corpus, Facts, Model, Ordering, Records
from pipelines.runner import Component, Runner
from reorder_tf.codec_learning import learn_codec
from reorder_tf.records import TrainingPair, features_of
from reorder_tf.sampling import spread
from reorder_tf.text.codec import Codec
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rules import Splitter
from reorder_tf.text.subwords import fitting_size

_SAMPLE = 50_000


@dataclass(frozen=True)
class MakeRecords(Component[Records]):
    stage, output = "records", Records
    version = 2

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
        corpus = self.corpus
        rows = zip(corpus.sentences(), read_shards(self.alignment.links), strict=True)
        pairs = [
            TrainingPair(row.number, _interned(row.source), _interned(row.target), linked["bg"], ())
            for row, linked in spread(rows, corpus.size, _SAMPLE)
        ]
        share = len(pairs) / corpus.size
        known = learn_known_words((row[1:3] for row in corpus.sentences()), Splitter(corpus.rules[0]))
        if self.earlier:
            codec = Codec.load(self.earlier.path)
            codec.known = codec.known and codec.known.merged(known)
        else:
            size = self.vocabulary or fitting_size(round(sum(len(pair.target) for pair in pairs) / share))
            codec = learn_codec(corpus.rules, pairs, known, size)
        codec.save(into)
        pieces = sum(len(features_of(pair, codec)["target"]) - 1 for pair in pairs)
        return {
            "vocabulary": {"source": len(codec.source_subwords), "target": len(codec.target_subwords)},
            "target_pieces": round(pieces / share) + self.corpus.size,
        }


def _interned(words: list[str]) -> list[str]:
    return list(map(sys.intern, words))
