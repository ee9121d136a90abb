"""What a fine-tuning takes over from its parent's corpus."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from pipelines.artifacts import Corpus, Model, digest_of
from pipelines.corpus.filtering import WrongPair, stays_in_memory
from pipelines.corpus.given_text import REPLAYED, GivenText, Raw
from pipelines.corpus.ledger import Ledger, mark_of
from reorder_tf.graph.additions import TextPair, Unit
from reorder_tf.lexicon.spelling import Spelling
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.runtime.storage import write_json
from reorder_tf.text.languages import differ

_REPLAYED_PER_PAIR, _LEAST_REPLAYED = 4, 10_000
_SAMPLE = 2000

Paired = TypeVar("Paired", TextPair, Unit)


class Parent(NamedTuple):
    """The model that a run fine-tunes, with its text and the splits of its work directory."""

    model: Model
    corpus: Corpus
    ledger: Ledger
    is_foreign: bool  # Of another language pair.

    @property
    def name(self) -> str:
        return "/".join(self.model.path.parts[-2:])

    @property
    def digest(self) -> str:
        """Leaves the ledger out. It only grows, so it never changes the split of a corpus it has seen."""
        return digest_of([self.corpus.digest, self.name])


def is_foreign(corpus: Corpus, languages: tuple[str, str], text: GivenText) -> bool:
    """Whether `corpus` is of another language pair than `text`. Without a code, words are compared."""
    if any(map(differ, languages, text.languages)):
        return True
    new = [(row.source, row.target) for row in islice(text.rows(), _SAMPLE)]
    texts = new, corpus.pairs("train"), corpus.pairs("dev")

    def is_spelt_alike(side: int) -> bool:
        given, known, held_out = ([pair[side] for pair in pairs] for pairs in texts)
        return Spelling.of(known).fits(given, held_out)

    return not all((languages[side] and text.languages[side]) or is_spelt_alike(side) for side in (0, 1))


class Inheritance:
    """The parent's pairs that a fine-tuning keeps: all but those whose source the new text also has."""

    def __init__(self, parent: Corpus, text: GivenText) -> None:
        self._parent, self._text = parent, text
        self._marks = {
            number: mark_of(row.source) for number, row in enumerate(text.rows()) if not row.origin
        }
        self._new = set(self._marks.values())

    def replayed(self) -> list[Raw]:
        """The pairs that are trained on again, so that the network does not forget them."""
        most = max(_REPLAYED_PER_PAIR * len(self._new), _LEAST_REPLAYED)
        wrong = set(self._parent.pairs("memory_only"))
        units = [unit for unit in _without(self._parent.remembered(), self._new) if unit[:2] not in wrong]
        return [Raw(REPLAYED, 0, unit.source, unit.target) for unit in spread_sample(units, len(units), most)]

    def pass_on(self, into: Path, splits: dict[str, list[TextPair]], wrong: Iterable[WrongPair]) -> None:
        """Adds the parent's dev pairs to `splits`, and writes those and its remembered pairs to `into`.

        A new pair that looks `wrong` does not replace the parent's, unless it stays in the memory or the new
        text has contexts.
        """
        forgotten = {pair.number for pair in wrong if not stays_in_memory(self._text.data, pair.raw)}
        keys = {(mark_of(unit.source), unit.context) for unit in self._text.units} or {
            (mark, "") for number, mark in self._marks.items() if number not in forgotten
        }
        units = [
            unit for unit in self._parent.remembered() if (mark_of(unit.source), unit.context) not in keys
        ]
        held = {mark_of(source) for pairs in splits.values() for source, _ in pairs}
        earlier = _without(self._parent.pairs("dev"), self._new | held)
        write_json(into / "earlier.json", earlier)
        write_json(into / "inherited.json", _without(units, held))
        splits["dev"] += earlier


def _without(pairs: Iterable[Paired], marks: set[int]) -> list[Paired]:
    return [pair for pair in pairs if mark_of(pair[0]) not in marks]
