"""The subword models, the known words and the table of piece translations."""

from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Alignment, Corpus, Entries, Facts, Model, Synthetic, Vocabulary
from pipelines.corpus.sample import Sample
from pipelines.runner import Component, Context
from reorder_tf.data.codec_learning import learn_codec
from reorder_tf.text.codec import Codec
from reorder_tf.text.encoder_use import EncoderUse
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

    def build(self, into: Path, context: Context) -> Facts:
        corpus = self.corpus
        known = learn_known_words((row[1:3] for row in corpus.sentences()), Splitter(corpus.rules[0]))
        if self.parent:
            codec = Codec.load(self.parent.path)
            codec.known = codec.known and codec.known.merged(known)
        else:
            sample = Sample.of(corpus, self.alignment, self.synthetic)
            words = sum(len(pair.target) for pair in sample.pairs)
            size = self.size or fitting_size(round(words / sample.share))
            entries = self.entries.sample(_MOST_ENTRIES) if self.entries else []
            targets = [own.target for own in sample.synthetic]
            codec = learn_codec(corpus.rules, sample.real, known, size, targets, entries)
        codec.encoder = self.encoder
        codec.save(into)
        return {}
