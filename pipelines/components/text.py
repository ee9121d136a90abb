"""The text stage: the source's word classes and tagger, and a dictionary's entries as words."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Annotation, Corpus, Entries, Facts
from pipelines.corpus.splitting import fingerprints
from pipelines.runner import Component, Context
from reorder_tf.data.cleaning import clean_pair
from reorder_tf.data.shards import write_shards
from reorder_tf.graph.additions import TextPair
from reorder_tf.preorder import read_treebank
from reorder_tf.preorder.classes import read_classes
from reorder_tf.preorder.preorderer import FORMAT
from reorder_tf.preorder.training import train_annotator
from reorder_tf.runtime.storage import write_arrays
from reorder_tf.text.rules import Splitter


@dataclass(frozen=True)
class Annotate(Component[Annotation]):
    stage, output = "text", Annotation

    corpus: Corpus
    sample: int
    classes: Path | None
    treebank: Path | None

    def build(self, into: Path, context: Context) -> Facts:
        annotator = train_annotator(
            self.corpus.rules[0],
            [row.source for row in self.corpus.sample(self.sample)],
            read_classes(self.classes) if self.classes else None,
            read_treebank(self.treebank) if self.treebank else (),
        )
        write_arrays(Annotation(into, "").arrays, FORMAT, *annotator.stored())
        return {"words": len(annotator.word_ids.tokens)}


@dataclass(frozen=True)
class SelectEntries(Component[Entries]):
    """For the aligner and the network. An entry that is a whole source of dev or test is left out."""

    stage, output, aside = "text", Entries, "dictionary"

    corpus: Corpus
    entries: Sequence[TextPair]

    def build(self, into: Path, context: Context) -> Facts:
        splitters = Splitter(self.corpus.rules[0]), Splitter(self.corpus.rules[1])
        held_out = fingerprints([*self.corpus.pairs("dev"), *self.corpus.pairs("test")], splitters[0])
        cleaned = (clean_pair(*entry, splitters) for entry in self.entries)
        usable = (pair[:2] for pair in cleaned if not (pair.problem or pair.fingerprint in held_out))
        return {"entries": write_shards(into, usable)}
