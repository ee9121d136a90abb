"""The lexicon: all that a run knows or learns about the words of one corpus."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel

from reorder_tf.lexicon.edits import PlacedEdit, learn_edits
from reorder_tf.lexicon.negators import Negators, find_negators, negation_sample
from reorder_tf.lexicon.stems import learn_inflections
from reorder_tf.lexicon.word_table import SIDES, SOURCE, TARGET, WordPair, WordTable
from reorder_tf.runtime.storage import read_record, reading, write_json
from reorder_tf.text.inflection import Inflections
from reorder_tf.text.rules import Splitter

FORMAT = 1
_CONCORD_SHARE = 0.1  # Of the pairs with a negated source.


class Lexicon(BaseModel, frozen=True):
    """Each pair of values has the source's first. It holds the corpus's words, so it is as private."""

    FILE: ClassVar[str] = "lexicon.json"

    languages: tuple[str, str]
    letters: tuple[str, str]  # The signs that are part of a word.
    words: WordTable
    inflections: Inflections
    negators: tuple[Negators, Negators]
    negated: tuple[int, int]  # How many sentences have a negator.
    answered: tuple[int, int]  # Of those, how many have one on the other side too, or an implicit one.
    has_concord: bool  # The target often has two negators for one, as French has "ne" and "pas".
    edits: tuple[list[PlacedEdit], list[PlacedEdit]]

    @classmethod
    def learn(
        cls,
        pairs: Sequence[WordPair],
        splitters: Sequence[Splitter],
        languages: Sequence[str] = ("", ""),
        named_negators: Sequence[str] = (),
    ) -> Self:
        """Learns from pairs that the `splitters` have cut into words."""
        words = WordTable.learn(pairs, splitters)
        links: Counter[tuple[str, str]] = Counter()
        for source, target, count in words.links:
            links[source, words.written[TARGET][target].lower()] += count

        sides = negation_sample(pairs)
        negators = find_negators(sides, languages, named_negators)
        found = list(zip(*(map(negators[side].find, sides[side]) for side in SIDES), strict=True))
        negated = [[both for both in found if both[side].negators] for side in SIDES]
        has_more = [target.total > source.total for source, target in negated[SOURCE]]
        return cls(
            languages=languages,
            letters=[splitter.rules.letters for splitter in splitters],
            words=words,
            inflections=learn_inflections(links),
            negators=negators,
            negated=list(map(len, negated)),
            answered=[sum(both[1 - side].total > 0 for both in negated[side]) for side in SIDES],
            has_concord=sum(has_more) > _CONCORD_SHARE * len(has_more),
            edits=learn_edits(sides, negators),
        )

    @property
    def checks_negation(self) -> bool:
        """Whether a source's negation can be told, and so its loss."""
        return bool(self.negators[SOURCE].entries)

    def save(self, directory: Path) -> None:
        """Writes one JSON file into `directory`."""
        write_json(directory / self.FILE, {"format": FORMAT, **self.model_dump()})

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Reads what `save` wrote."""
        with reading(directory / cls.FILE):
            return cls.model_validate(read_record(directory / cls.FILE, FORMAT, {}))
