"""A dictionary's entries as words, for the aligner and the network to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Corpus, Entries, Facts
from pipelines.corpus.splitting import fingerprints
from pipelines.runner import Component, Context
from reorder_tf.data.cleaning import clean_pair
from reorder_tf.data.shards import write_shards
from reorder_tf.graph.additions import TextPair
from reorder_tf.text.rules import Splitter


@dataclass(frozen=True)
class SelectEntries(Component[Entries]):
    """Leaves out any whose word is a whole source of dev or test, which it would give away."""

    stage, output, aside = "text", Entries, "dictionary"

    corpus: Corpus
    entries: Sequence[TextPair]

    def build(self, into: Path, context: Context) -> Facts:
        splitters = Splitter(self.corpus.rules[0]), Splitter(self.corpus.rules[1])
        held_out = fingerprints([*self.corpus.pairs("dev"), *self.corpus.pairs("test")], splitters[0])
        cleaned = (clean_pair(*entry, splitters) for entry in self.entries)
        usable = (pair[:2] for pair in cleaned if not (pair.problem or pair.fingerprint in held_out))
        return {"entries": write_shards(into, usable)}
