"""How each side's words change their endings, learnt from the links with no list of words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from statistics import mode

from pydantic import BaseModel, ConfigDict
from rapidfuzz.distance import Prefix

Change = tuple[str, str]  # An ending, which may be empty, and one that takes its place.
SHORTEST_STEM = 3
_LONGEST_ENDING, _LONGEST_LOST = 5, 2
_RELATED = 4  # Words that begin with the same letters, so many of them, count as related.
_LEAST_LINKS = 2  # Of a word, to tell what it means.
_LEAST_STEMS, _LEAST_SHARE, _MOST_CHANGES = 3, 0.04, 40
_LARGEST_FAMILY = 30


class Inflections(BaseModel):
    """Source words are normalised tokens, and target words are in lower case."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    source_changes: tuple[Change, ...] = ()  # The commonest first.
    look_alikes: tuple[tuple[str, str], ...] = ()  # A word and a seeming form of it, as "new" and "news".
    target_endings: tuple[str, ...] = ()  # Those that give way to others.

    def forms(self, token: str) -> list[str]:
        """The inflected forms that a source word may have."""
        return [
            form for form in _changed(token, self.source_changes) if (token, form) not in self.look_alikes
        ]

    def stem(self, term: str) -> str:
        """What every form of a target term holds. Only its last word changes."""
        last = term.lower().rpartition(" ")[2]
        lost = [
            len(ending)
            for ending in self.target_endings
            if last.endswith(ending) and len(last) - len(ending) > SHORTEST_STEM
        ]
        return term[: len(term) - max(lost, default=0)]


def learn_inflections(linked: Iterable[tuple[str, str]]) -> Inflections:
    """`linked` has a source word and a target word for each link."""
    counts = Counter(pair for pair in linked if all(word[:1].isalpha() for word in pair))
    source = _changes(_partners(counts))
    target = _changes(_partners({pair[::-1]: count for pair, count in counts.items()}))
    linked_to = defaultdict(list)
    for word, translation in counts.elements():
        linked_to[word].append(translation)
    usual = {word: own for word, own in sorted(linked_to.items()) if len(own) >= _LEAST_LINKS}
    endings = tuple(sorted({old for old, _ in target if old}))
    found = Inflections(source_changes=source, target_endings=endings)

    def is_form(word: str, form: str) -> bool:
        """A rarer change needs more proof, since it may make another word, such as "ordered"."""
        if form.endswith(source[0][1]):
            return not _trigrams(usual[word]).isdisjoint(_trigrams(usual[form]))
        return any(found.stem(mode(usual[word])) in translation for translation in usual[form])

    met = ((word, form) for word in usual for form in found.forms(word) if form in usual)
    return found.model_copy(update={"look_alikes": tuple(pair for pair in met if not is_form(*pair))})


def _changed(word: str, changes: Iterable[Change]) -> list[str]:
    return [
        word.removesuffix(old) + new
        for old, new in changes
        if word.endswith(old) and len(word) - len(old) >= SHORTEST_STEM
    ]


def _partners(counts: Mapping[tuple[str, str], int]) -> dict[str, str]:
    """The word of the other side that each is linked to most."""
    return dict(sorted(counts, key=counts.__getitem__))


def _changes(partners: Mapping[str, str]) -> tuple[Change, ...]:
    """The endings in which many words differ that begin alike, and whose partners do."""
    families = defaultdict(list)
    for word, partner in partners.items():
        families[word[:SHORTEST_STEM], partner[:_RELATED]].append(word)
    stems: Counter[Change] = Counter()
    for family in families.values():
        for short, long in combinations(sorted(sorted(family), key=len)[:_LARGEST_FAMILY], 2):
            stem = Prefix.similarity(short, long)
            if stem >= SHORTEST_STEM and len(long) - stem <= _LONGEST_ENDING:
                stems[short[stem:], long[stem:]] += 1
                # A term is given in its plainest form, so no ending gives way to none.
                stems[long[stem:], short[stem:]] += stem < len(short)
    least = max(_LEAST_STEMS, _LEAST_SHARE * max(stems.values(), default=0))
    common = [change for change, count in stems.most_common() if count >= least]
    return tuple(change for change in common if len(change[0]) <= _LONGEST_LOST)[:_MOST_CHANGES]


def _trigrams(words: Iterable[str]) -> set[str]:
    return {word[at : at + 3] for word in set(words) for at in range(max(len(word) - 2, 1))}
