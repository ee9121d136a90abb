"""What the report shows of a test sentence, whichever model translates it."""

from collections.abc import Sequence
from typing import Any

from pipelines.artifacts import Corpus
from pipelines.experiment.reference_links import ReferenceLinks
from reorder_tf.preorder import Preorderer
from reorder_tf.preorder.orders import kendall_tau
from reorder_tf.text.rules import Splitter, bare


def explained_sentences(
    corpus: Corpus,
    preorderer: Preorderer | None,
    linked: ReferenceLinks,
    sources: Sequence[str],
    references: Sequence[str],
) -> list[dict[str, Any]]:
    """Without a `preorderer`, they have no trees."""
    source_side, target_side = map(Splitter, corpus.rules)
    explained = []
    for source, reference, links in zip(sources, references, linked.links, strict=True):
        words = [list(map(bare, own)) for own in (source_side.words(source), target_side.words(reference))]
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
