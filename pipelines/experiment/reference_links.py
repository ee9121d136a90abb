"""Links between held-out sentences and their references, made as those of the training pairs are.

They describe the sentences in the report, and give the upper bound its orders. No other row sees them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.artifacts import Alignment, Artifact, Corpus, Facts
from pipelines.runner import Component, Context
from reorder_tf.align.aligner import Aligner, Words
from reorder_tf.align.symmetrize import GROW_DIAG_FINAL_AND, INTERSECTION, symmetrized
from reorder_tf.preorder import Preorderer, heuristic_order
from reorder_tf.preorder.orders import kendall_tau
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.text.pretrained_use import EncoderUse
from reorder_tf.text.rules import Splitter, bare

_BATCH = 250


class ReferenceLinks(Artifact):
    @property
    def links(self) -> list[list[list[int]]]:
        """For each pair, the intersection of the two directions."""
        return self.facts["links"]

    @property
    def orders(self) -> list[list[int]]:
        """For each pair, its source words as `hg` orders them."""
        return self.facts["orders"]


@dataclass(frozen=True)
class LinkReferences(Component[ReferenceLinks]):
    stage, output, aside = "evaluate", ReferenceLinks, "links"

    corpus: Corpus
    alignment: Alignment
    encoder: EncoderUse | None
    sources: list[str]
    references: list[str]

    def build(self, into: Path, context: Context) -> Facts:
        source, target = map(Splitter, self.corpus.rules)
        pairs = list(zip(map(source.words, self.sources), map(target.words, self.references), strict=True))
        # The user's own links cover the training pairs alone.
        stored = self.alignment.aligner
        aligner = Aligner.load(stored) if stored.exists() else Aligner.train([], "eflomal")
        found = aligner.directions(pairs, list(self._similarities(pairs)) or None)
        return {
            "links": [symmetrized(forward, reverse, INTERSECTION) for forward, reverse in found],
            "orders": [
                heuristic_order(len(forward), symmetrized(forward, reverse, GROW_DIAG_FINAL_AND))
                for forward, reverse in found
            ],
        }

    def _similarities(self, pairs: Sequence[tuple[Words, Words]]) -> Iterator[np.ndarray]:
        """Each pair's word similarities. Yields nothing unless the encoder knows both languages."""
        if self.encoder and self.encoder.is_bilingual:
            start_tensorflow()
            from reorder_tf.graph.encoder.corpus import similarities_by

            for start in progress(range(0, len(pairs), _BATCH), "Encoding", "batches"):
                yield from similarities_by(self.encoder)(pairs[start : start + _BATCH])


def explained_sentences(
    corpus: Corpus,
    preorderer: Preorderer | None,
    linked: ReferenceLinks,
    sources: Sequence[str],
    references: Sequence[str],
) -> list[dict[str, Any]]:
    """What the report shows of each test sentence: words, links, tau and, given a `preorderer`, trees."""
    source_side, target_side = map(Splitter, corpus.rules)
    explained = []
    for source, reference, links in zip(sources, references, linked.links, strict=True):
        words = [list(map(bare, side)) for side in (source_side.words(source), target_side.words(reference))]
        trees: list[Any] = []
        order: list[int] = []
        if preorderer:
            for sentence in map(source_side.words, source_side.sentences(source)):
                trees += preorderer.nested(list(map(bare, sentence)))
                order += [len(order) + word for word in preorderer.order(sentence)]
        explained.append(
            {
                "source": source,
                "reference": reference,
                "words": words,
                "links": links,
                "tau": kendall_tau(range(len(words[0])), links),
                "predicted_tau": kendall_tau(order, links),
                "trees": trees,
            }
        )
    return explained
