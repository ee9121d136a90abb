"""Tells languages apart by their spelling. It needs no list of languages, so it serves the smallest too."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, Self

GRAM = 4  # Letters. The space at either edge of a word counts as one.
# Among nine corpora, another subject kept 0.68 of the familiarity or more; all but one other language, < 0.6.
_SAME_LANGUAGE = 0.62


class Spelling(NamedTuple):
    """The runs of letters that a language's words hold."""

    grams: Container[str]
    shortest: int = GRAM

    @classmethod
    def of(cls, texts: Iterable[str], shortest: int = GRAM) -> Self:
        """Learns from words or whole lines. With little text, let the `shortest` runs be single letters."""
        return cls(frozenset(letter_grams(set(texts), shortest)), shortest)

    def familiar(self, texts: Iterable[str]) -> list[bool]:
        """For each run of letters in `texts`, whether the language has it."""
        return [gram in self.grams for gram in letter_grams(texts, self.shortest)]

    def familiarity(self, texts: Iterable[str]) -> float:
        """The share of those runs that the language has, from 0 to 1."""
        familiar = self.familiar(texts)
        return sum(familiar) / max(len(familiar), 1)

    def fits(self, texts: Iterable[str], held_out: Iterable[str]) -> bool:
        """Whether `texts` are in the language: nearly as familiar as text of it that was `held_out`."""
        return self.familiarity(texts) >= _SAME_LANGUAGE * self.familiarity(held_out)


def letter_grams(texts: Iterable[str], shortest: int = GRAM) -> Iterator[str]:
    """The runs of `shortest` to `GRAM` letters in each word, in lower case."""
    for word in (f" {word} " for text in texts for word in text.lower().split()):
        for size in range(shortest, GRAM + 1):
            grams = (word[at : at + size] for at in range(len(word) - size + 1))
            yield from (gram for gram in grams if gram != " ")
