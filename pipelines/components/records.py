"""The records stage: subword models, and sharded TFRecords of ids, orders and links."""

import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from pipelines.artifacts import Alignment, Corpus, Facts, Model, Ordering, Records, Synthetic
from pipelines.runner import Component, Runner
from reorder_tf.data.codec_learning import learn_codec
from reorder_tf.data.records import SYNTHETIC, TrainingPair, features_of
from reorder_tf.data.sampling import spread, spread_sample
from reorder_tf.data.shards import Sentences, read_shards
from reorder_tf.text.codec import Codec
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rules import Splitter
from reorder_tf.text.subwords import fitting_size

_SAMPLE, _COUNTED = 50_000, 3000


@dataclass(frozen=True)
class MakeRecords(Component[Records]):
    stage, output = "records", Records
    version = 2

    corpus: Corpus
    alignment: Alignment
    ordering: Ordering
    orders: tuple[str, ...]
    vocabulary: int | None
    synthetic: tuple[Synthetic, ...]
    earlier: Model | None  # A model that is being fine-tuned keeps its vocabulary.

    def build(self, into: Path, runner: Runner) -> Facts:
        from beam_jobs.launch import run_job
        from beam_jobs.records import WriteRecords

        facts = self._save_codec(into)
        train, output = self.corpus.train, into / "tfrecords"
        orders = [self.ordering.orders(kind) for kind in self.orders]
        job = WriteRecords(train, self.alignment.links, orders, into, output)
        run_job("Writing records", job, train, output, runner.beam_options)
        for number, made in enumerate(self.synthetic):
            apart = into / "synthetic"
            job = WriteRecords(made.train, made.links, [made.orders], into, apart, is_synthetic=True)
            run_job("Writing synthetic records", job, made.train, apart, runner.beam_options)
            for path in list(apart.iterdir()):
                path.rename(output / f"{SYNTHETIC}{number}-{path.name}")
        return facts

    def _save_codec(self, into: Path) -> Facts:
        corpus = self.corpus
        real = _sample(corpus.train, self.alignment.links, corpus.size, _SAMPLE)
        # One share of every kind of pair, so that the sample is like the whole.
        share = len(real) / corpus.size
        sizes = [made.facts["pairs"] for made in self.synthetic]
        made_up = [
            pair
            for made, size in zip(self.synthetic, sizes, strict=True)
            for pair in _sample(made.train, made.links, size, round(share * size))
        ]
        known = learn_known_words((row[1:3] for row in corpus.sentences()), Splitter(corpus.rules[0]))
        if self.earlier:
            codec = Codec.load(self.earlier.path)
            codec.known = codec.known and codec.known.merged(known)
        else:
            words = sum(len(pair.target) for pair in (*real, *made_up))
            size = self.vocabulary or fitting_size(round(words / share))
            codec = learn_codec(corpus.rules, real, known, size, [pair.target for pair in made_up])
        codec.save(into)
        pairs = corpus.size + sum(sizes)
        counted = spread_sample((*real, *made_up), len(real) + len(made_up), _COUNTED)
        return {
            "vocabulary": {"source": len(codec.source_subwords), "target": len(codec.target_subwords)},
            "target_pieces": round(pairs * mean(len(features_of(pair, codec)["target"]) for pair in counted)),
            **({"synthetic_pairs": sum(sizes)} if sizes else {}),
        }


def _sample(train: Path, links: Path, size: int, cap: int) -> list[TrainingPair]:
    rows = zip(map(Sentences._make, read_shards(train)), read_shards(links), strict=True)
    return [
        TrainingPair(row.number, _interned(row.source), _interned(row.target), linked["bg"], ())
        for row, linked in spread(rows, size, cap)
    ]


def _interned(words: list[str]) -> list[str]:
    return list(map(sys.intern, words))
