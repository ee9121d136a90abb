"""The records stage: the tokenizer, and sharded TFRecords of each pair's pieces, orders and links."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import NamedTuple, Self

from pipelines.artifacts import (
    Alignment,
    Corpus,
    Entries,
    Facts,
    Model,
    Ordering,
    Records,
    StoredLexicon,
    Synthetic,
    Vectors,
    Vocabulary,
)
from pipelines.runner import Component, Context
from reorder_tf.data.codec_learning import learn_codec
from reorder_tf.data.records import SYNTHETIC, TrainingPair, features_of
from reorder_tf.data.shards import Sentences, read_shards
from reorder_tf.pretrained.pieces import pretrained_codec
from reorder_tf.runtime.sampling import spread, spread_sample
from reorder_tf.text.codec import Codec
from reorder_tf.text.known_words import KnownWords, learn_known_words
from reorder_tf.text.pretrained_use import EncoderUse, Origin
from reorder_tf.text.rules import Splitter
from reorder_tf.text.subwords import fitting_size

_MOST_REAL = 50_000
_MOST_ENTRIES = 50_000
_COUNTED = 3000  # Pairs whose pieces are counted.


class _Sample(NamedTuple):
    """Aligned pairs that stand for the whole corpus: the same `share` of the real and the synthetic ones."""

    real: list[TrainingPair]
    synthetic: list[TrainingPair]
    share: float

    @classmethod
    def of(cls, corpus: Corpus, alignment: Alignment, synthetic: Sequence[Synthetic]) -> Self:
        real = _spread(corpus.train, alignment.links, corpus.size, _MOST_REAL)
        share = len(real) / corpus.size
        parts = (_spread(made.train, made.links, made.size, round(share * made.size)) for made in synthetic)
        return cls(real, [pair for part in parts for pair in part], share)

    @property
    def pairs(self) -> list[TrainingPair]:
        return self.real + self.synthetic


@dataclass(frozen=True)
class LearnVocabulary(Component[Vocabulary]):
    """The subword models, the known words and the table of piece translations."""

    stage, output, aside = "records", Vocabulary, "vocabulary"

    corpus: Corpus
    alignment: Alignment
    synthetic: tuple[Synthetic, ...]
    entries: Entries | None  # Those of a dictionary.
    size: int | None
    parent: Model | None  # A model that is being fine-tuned keeps its pieces.
    encoder: EncoderUse | None
    lexicon: StoredLexicon
    translator: Origin | None = None  # A pretrained one brings its pieces.
    languages: tuple[str, str] = ("", "")

    def build(self, into: Path, context: Context) -> Facts:
        known = learn_known_words(
            (row[1:3] for row in self.corpus.sentences()), Splitter(self.corpus.rules[0])
        )
        if self.parent:
            codec = Codec.load(self.parent.path)
            codec.known = codec.known and codec.known.merged(known)
        else:
            codec = self._new_codec(known)
            codec.inflections = self.lexicon.load().inflections
        codec.encoder = self.encoder
        codec.save(into)
        return {}

    def _new_codec(self, known: KnownWords) -> Codec:
        sample = _Sample.of(self.corpus, self.alignment, self.synthetic)
        entries = self.entries.sample(_MOST_ENTRIES) if self.entries else []
        if self.translator:
            pairs = [*(pair[1:3] for pair in sample.pairs), *entries]
            return pretrained_codec(self.translator, self.languages, self.corpus.rules, pairs)
        targets = [pair.target for pair in sample.synthetic]
        size = self.size or self._fitting_size(sample)
        return learn_codec(self.corpus.rules, sample.real, known, size, targets, entries)

    def _fitting_size(self, sample: _Sample) -> int:
        """Pairs of less weight are from elsewhere and bring other words, so they get pieces in addition."""
        words = round(sum(len(pair.target) for pair in sample.pairs) / sample.share)
        light = sum(len(row.target) for row in self.corpus.sentences() if row.weight < 1)
        return fitting_size(max(words - light, 0)) + (light and fitting_size(light))


@dataclass(frozen=True)
class MakeRecords(Component[Records]):
    stage, output = "records", Records

    corpus: Corpus
    alignment: Alignment
    ordering: Ordering
    orders: tuple[str, ...]
    synthetic: tuple[Synthetic, ...]
    vocabulary: Vocabulary
    lexicon: StoredLexicon
    vectors: tuple[Vectors, ...] = ()  # Of the corpus and of each synthetic one, if the network reads any.
    entries: Entries | None = None

    def build(self, into: Path, context: Context) -> Facts:
        from beam_jobs.launch import run_job
        from beam_jobs.records import WriteRecords

        codec = Codec.load(self.vocabulary.path)
        codec.save(into)
        train, output = self.corpus.train, into / "tfrecords"
        orders = [self.ordering.orders(kind) for kind in self.orders]
        sample = _Sample.of(self.corpus, self.alignment, self.synthetic)
        encoded = (part.shards for part in self.vectors)
        job = WriteRecords(
            train,
            self.alignment.links,
            orders,
            self.vocabulary.path,
            output,
            lexicon=self.lexicon.path,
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
        synthetic = sum(made.size for made in self.synthetic)
        # A fine-tuning of a pretrained translator has too few epochs to take them by turns.
        light = 0 if codec.translator else sum(row.weight < 1 for row in self.corpus.sentences())
        return {
            "vocabulary": {"source": len(codec.source_subwords), "target": len(codec.target_subwords)},
            "target_pieces": round((self.corpus.size + synthetic) * pieces),
            **({"synthetic_pairs": synthetic} if self.synthetic else {}),
            **({"light_pairs": light} if light else {}),
        }


def _spread(train: Path, links: Path, size: int, cap: int) -> list[TrainingPair]:
    rows = zip(map(Sentences._make, read_shards(train)), read_shards(links), strict=True)
    return [
        TrainingPair(row.number, _interned(row.source), _interned(row.target), linked["bg"], ())
        for row, linked in spread(rows, size, cap)
    ]


def _interned(words: list[str]) -> list[str]:
    return list(map(sys.intern, words))
