"""Whether two texts are in one language, where no code says so."""

from collections.abc import Iterable, Iterator

_GRAM = 4
# Among nine corpora, another subject kept 0.68 of the share or more; other languages, but for one, under 0.6.
_SAME_LANGUAGE = 0.62


def is_familiar(lines: Iterable[str], known: Iterable[str], held_out: Iterable[str]) -> bool:
    """Whether `known` holds nearly as many of the 4-grams of `lines` as of its own `held_out` text."""
    seen = set(letter_grams(known))

    def share(text: Iterable[str]) -> float:
        found = [gram in seen for gram in letter_grams(text)]
        return sum(found) / max(len(found), 1)

    return share(lines) >= _SAME_LANGUAGE * share(held_out)


def letter_grams(lines: Iterable[str]) -> Iterator[str]:
    """The 4-grams of each word, in lower case and with a space at either edge."""
    words = (f" {word} " for line in lines for word in line.lower().split())
    return (word[at : at + _GRAM] for word in words for at in range(len(word) - _GRAM + 1))
