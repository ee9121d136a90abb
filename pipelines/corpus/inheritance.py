"""What a fine-tuning takes over from its parent's corpus."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipelines.artifacts import Corpus, Model, digest_of
from pipelines.corpus.given_text import REPLAYED, Raw
from pipelines.corpus.ledger import Ledger, mark_of
from reorder_tf.graph.additions import TextPair
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.storage import write_json

_REPLAYED_PER_PAIR, _LEAST_REPLAYED = 4, 10_000


class Parent(NamedTuple):
    """The model that a run fine-tunes, with its text and the splits of its work directory."""

    model: Model
    corpus: Corpus
    ledger: Ledger

    @property
    def name(self) -> str:
        return "/".join(self.model.path.parts[-2:])

    @property
    def digest(self) -> str:
        """A ledger only grows, so it never changes how a corpus that it has seen is split."""
        return digest_of([self.corpus.digest, self.name])


class Inheritance:
    """A parent's pair gives way to a new one with its source, which corrects or repeats it."""

    def __init__(self, parent: Corpus, new: Iterable[Raw]) -> None:
        self._parent = parent
        self._new = {mark_of(row.source) for row in new if not row.origin}
        self._pairs = _without(parent.remembered(), self._new)

    def replayed(self) -> list[Raw]:
        """The pairs that are trained on again, so that the network does not forget them."""
        most = max(_REPLAYED_PER_PAIR * len(self._new), _LEAST_REPLAYED)
        return [Raw(REPLAYED, 0, *pair) for pair in spread_sample(self._pairs, len(self._pairs), most)]

    def pass_on(self, into: Path, splits: dict[str, list[TextPair]]) -> None:
        """Adds the parent's dev pairs to `splits`, and writes them and its training pairs down."""
        held = {mark_of(source) for pairs in splits.values() for source, _ in pairs}
        earlier = _without(self._parent.pairs("dev"), self._new | held)
        write_json(into / "earlier.json", earlier)
        write_json(into / "inherited.json", _without(self._pairs, held))
        splits["dev"] += earlier


def _without(pairs: Iterable[TextPair], marks: set[int]) -> list[TextPair]:
    return [pair for pair in pairs if mark_of(pair[0]) not in marks]
