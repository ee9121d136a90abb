"""The subword models, the known words and the table of piece translations."""

from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Alignment, Corpus, Entries, Facts, Model, Synthetic, Vocabulary
from pipelines.corpus.sample import Sample
from pipelines.runner import Component, Context
from reorder_tf.data.codec_learning import inflections_of, learn_codec
from reorder_tf.pretrained.pieces import pretrained_codec
from reorder_tf.text.codec import Codec
from reorder_tf.text.encoder_use import EncoderUse, Origin
from reorder_tf.text.known_words import learn_known_words
from reorder_tf.text.rules import Splitter
from reorder_tf.text.subwords import fitting_size

_MOST_ENTRIES = 50_000


@dataclass(frozen=True)
class LearnVocabulary(Component[Vocabulary]):
    stage, output, aside = "records", Vocabulary, "vocabulary"

    corpus: Corpus
    alignment: Alignment
    synthetic: tuple[Synthetic, ...]
    entries: Entries | None  # Those of a dictionary.
    size: int | None
    parent: Model | None  # A model that is being fine-tuned keeps its pieces.
    encoder: EncoderUse | None
    translator: Origin | None = None  # A pretrained one brings its pieces.
    languages: tuple[str, str] = ("", "")

    def build(self, into: Path, context: Context) -> Facts:
        corpus = self.corpus
        known = learn_known_words((row[1:3] for row in corpus.sentences()), Splitter(corpus.rules[0]))
        if self.parent:
            codec = Codec.load(self.parent.path)
            codec.known = codec.known and codec.known.merged(known)
        elif self.translator:
            sample = Sample.of(corpus, self.alignment, self.synthetic)
            pairs = [
                *(row[1:3] for row in sample.pairs),
                *(self.entries.sample(_MOST_ENTRIES) if self.entries else []),
            ]
            codec = pretrained_codec(self.translator, self.languages, corpus.rules, pairs)
            codec.inflections = inflections_of(sample.real, codec)
        else:
            sample = Sample.of(corpus, self.alignment, self.synthetic)
            words = sum(len(pair.target) for pair in sample.pairs)
            light = sum(len(row.target) for row in corpus.sentences() if row.weight < 1)
            # Pairs of less weight are from elsewhere, and bring other words.
            fitting = fitting_size(max(round(words / sample.share) - light, 0)) + (
                light and fitting_size(light)
            )
            size = self.size or fitting
            entries = self.entries.sample(_MOST_ENTRIES) if self.entries else []
            targets = [own.target for own in sample.synthetic]
            codec = learn_codec(corpus.rules, sample.real, known, size, targets, entries)
        codec.encoder = self.encoder
        codec.save(into)
        return {}
