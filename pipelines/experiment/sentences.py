"""What the report shows of a test sentence, whichever model translates it.

References are aligned here only to describe the sentences. No model sees these links.
"""

from collections.abc import Sequence
from typing import Any

from pipelines.artifacts import Alignment, Corpus, Ordering
from reorder_tf.align.aligner import Aligner
from reorder_tf.align.symmetrize import INTERSECTION, symmetrized
from reorder_tf.preorder import Preorderer
from reorder_tf.preorder.orders import kendall_tau
from reorder_tf.text.rules import Splitter, bare


def explained_sentences(
    corpus: Corpus,
    alignment: Alignment,
    ordering: Ordering,
    sources: Sequence[str],
    references: Sequence[str],
) -> list[dict[str, Any]]:
    source_side, target_side = map(Splitter, corpus.rules)
    preorderer = Preorderer.load(ordering.path)
    pairs = list(zip(map(source_side.words, sources), map(target_side.words, references), strict=True))
    # The user's own links cover the training pairs alone.
    aligner = Aligner.load(alignment.aligner) if alignment.aligner.exists() else Aligner.train([], "eflomal")
    explained = []
    for number, directions in enumerate(aligner.directions(pairs)):
        source, reference = pairs[number]
        links = symmetrized(directions[0], directions[1], INTERSECTION)
        sentences = map(source_side.words, source_side.sentences(sources[number]))
        explained.append(
            {
                "source": sources[number],
                "reference": references[number],
                "words": [list(map(bare, side)) for side in (source, reference)],
                "links": links,
                "tau": kendall_tau(range(len(source)), links),
                "trees": [tree for words in sentences for tree in preorderer.nested(list(map(bare, words)))],
            }
        )
    return explained
