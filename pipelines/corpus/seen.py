"""What a run's corpus has shown its model, for `suggest`."""

from collections.abc import Iterable

from pipelines.artifacts import Corpus
from reorder_tf.graph.additions import ApprovedPair
from reorder_tf.selection.seen_text import SeenText


def seen_in(corpus: Corpus, translated: Iterable[ApprovedPair]) -> SeenText:
    """The words of its training text and its parent's, and the sources of the `translated` pairs."""
    trained = [source for _, source, _ in corpus.raw_rows()]
    trained += [unit.source for unit in corpus.units("inherited")]
    return SeenText.of(corpus.rules[0], trained, (pair[0] for pair in translated))
