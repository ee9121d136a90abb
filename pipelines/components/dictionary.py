"""A dictionary's entries as pairs, for the aligner and the network to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from pipelines.artifacts import Corpus, Facts, Synthetic
from pipelines.corpus.splitting import fingerprints
from pipelines.runner import Component, Context
from reorder_tf.data.cleaning import clean_pair
from reorder_tf.data.shards import Sentences, write_shards
from reorder_tf.graph.additions import TextPair
from reorder_tf.text.rules import Splitter


@dataclass(frozen=True)
class PairEntries(Component[Synthetic]):
    """Leaves out any whose word is a whole source of dev or test, which it would give away."""

    stage, output, aside = "text", Synthetic, "dictionary"

    corpus: Corpus
    entries: Sequence[TextPair]

    def build(self, into: Path, context: Context) -> Facts:
        splitters = Splitter(self.corpus.rules[0]), Splitter(self.corpus.rules[1])
        held_out = fingerprints([*self.corpus.pairs("dev"), *self.corpus.pairs("test")], splitters[0])
        cleaned = (clean_pair(*entry, splitters) for entry in self.entries)
        pairs = [pair[:2] for pair in cleaned if not (pair.problem or pair.fingerprint in held_out)]
        places = [(range(len(source)), range(len(target))) for source, target in pairs]
        made = Synthetic(into, "")
        write_shards(made.train, (Sentences(number, *pair, 1.0) for number, pair in enumerate(pairs)))
        write_shards(made.links, ({"bg": list(product(*own))} for own in places))
        write_shards(made.orders, (list(source) for source, _ in places))
        return {"pairs": len(pairs)}
