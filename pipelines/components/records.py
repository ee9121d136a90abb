"""The records stage: a copy of the codec, and sharded TFRecords of ids, orders and links."""

from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from pipelines.artifacts import (
    Alignment,
    Corpus,
    Entries,
    Facts,
    Ordering,
    Records,
    Synthetic,
    Vectors,
    Vocabulary,
)
from pipelines.corpus.sample import Sample
from pipelines.runner import Component, Context
from reorder_tf.data.negation import find_negation
from reorder_tf.data.records import SYNTHETIC, TrainingPair, features_of
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.codec import Codec

_COUNTED = 3000  # Pairs whose pieces are counted.


@dataclass(frozen=True)
class MakeRecords(Component[Records]):
    stage, output = "records", Records

    corpus: Corpus
    alignment: Alignment
    ordering: Ordering
    orders: tuple[str, ...]
    synthetic: tuple[Synthetic, ...]
    vocabulary: Vocabulary
    vectors: tuple[Vectors, ...] = ()  # Of the corpus and of each synthetic one, if the network reads any.
    entries: Entries | None = None

    def build(self, into: Path, context: Context) -> Facts:
        from beam_jobs.launch import run_job
        from beam_jobs.records import WriteRecords

        codec = Codec.load(self.vocabulary.path)
        codec.save(into)
        train, output = self.corpus.train, into / "tfrecords"
        orders = [self.ordering.orders(kind) for kind in self.orders]
        sample = Sample.of(self.corpus, self.alignment, self.synthetic)
        negation = find_negation([(pair.source, pair.target) for pair in sample.real])
        encoded = (own.shards for own in self.vectors)
        job = WriteRecords(
            train,
            self.alignment.links,
            orders,
            self.vocabulary.path,
            output,
            negation=negation,
            encoded=next(encoded, None),
            entries=self.entries.path if self.entries else None,
        )
        run_job("Writing records", job, train, output, context.beam_options)
        for number, made in enumerate(self.synthetic):
            apart = into / "synthetic" / str(number)
            job = WriteRecords(
                made.train,
                made.links,
                [made.orders],
                self.vocabulary.path,
                apart,
                is_synthetic=True,
                encoded=next(encoded, None),
            )
            run_job("Writing synthetic records", job, made.train, apart, context.beam_options)
            for path in list(apart.iterdir()):
                path.rename(output / f"{SYNTHETIC}{number}-{path.name}")
        return self._sizes(codec, sample.pairs)

    def _sizes(self, codec: Codec, sample: list[TrainingPair]) -> Facts:
        counted = spread_sample(sample, len(sample), _COUNTED)
        pieces = mean(len(features_of(pair, codec)["target"]) for pair in counted)
        synthetic = sum(own.size for own in self.synthetic)
        # A fine-tuning of a pretrained translator has too few epochs to take them by turns.
        light = 0 if codec.translator else sum(row.weight < 1 for row in self.corpus.sentences())
        return {
            "vocabulary": {"source": len(codec.source_subwords), "target": len(codec.target_subwords)},
            "target_pieces": round((self.corpus.size + synthetic) * pieces),
            **({"synthetic_pairs": synthetic} if self.synthetic else {}),
            **({"light_pairs": light} if light else {}),
        }
