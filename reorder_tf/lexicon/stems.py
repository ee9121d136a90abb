"""Stems: a rough one for any word, and the endings in which a corpus's words really differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations

from rapidfuzz.distance import Prefix

from reorder_tf.text.inflection import SHORTEST_STEM, Change, Inflections

STEM_LETTERS = 4  # Words that begin with this many letters in common count as one (Simard et al. 1992).
_LONGEST_ENDING, _LONGEST_LOST = 5, 2
_LEAST_LINKS = 2  # A word with fewer does not show what it means.
_LEAST_STEMS, _LEAST_SHARE, _MOST_CHANGES = 3, 0.05, 40
_LARGEST_FAMILY = 30


def stem_of(token: str) -> str:
    """What most forms of a word share, in a language of which nothing is known."""
    return token[:STEM_LETTERS]


def learn_inflections(links: Mapping[tuple[str, str], int]) -> Inflections:
    """`links` counts how often a source token translates a target word, which is in lower case."""
    source_changes = _changes(links)
    target_changes = _changes({pair[::-1]: count for pair, count in links.items()})
    endings = tuple(sorted({old for old, _ in target_changes if old}))
    inflections = Inflections(source_changes=source_changes, target_endings=endings)
    linked: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, translation), count in links.items():
        linked[word][translation] = count
    translations = {word: counts for word, counts in sorted(linked.items()) if counts.total() >= _LEAST_LINKS}

    def is_form(word: str, form: str) -> bool:
        """A rarer change needs more proof, since it may make another word, such as "ordered"."""
        if form.endswith(source_changes[0][1]):
            return not _trigrams(translations[word]).isdisjoint(_trigrams(translations[form]))
        stem = inflections.stem(translations[word].most_common(1)[0][0])
        return any(stem in translation for translation in translations[form])

    seen = ((word, form) for word in translations for form in inflections.forms(word) if form in translations)
    return inflections.model_copy(update={"look_alikes": tuple(pair for pair in seen if not is_form(*pair))})


def _changes(links: Mapping[tuple[str, str], int]) -> tuple[Change, ...]:
    """The endings that often tell apart two words which begin alike, and whose translations do too."""
    usual_translations = dict(sorted(links, key=links.__getitem__))
    families = defaultdict(list)
    for word, translation in usual_translations.items():
        families[word[:SHORTEST_STEM], stem_of(translation)].append(word)
    stems: Counter[Change] = Counter()
    for family in families.values():
        for short, long in combinations(sorted(sorted(family), key=len)[:_LARGEST_FAMILY], 2):
            stem = Prefix.similarity(short, long)
            if stem >= SHORTEST_STEM and len(long) - stem <= _LONGEST_ENDING:
                stems[short[stem:], long[stem:]] += 1
                # A term is given in its plainest form, so it never just loses its ending.
                stems[long[stem:], short[stem:]] += stem < len(short)
    least = max(_LEAST_STEMS, _LEAST_SHARE * max(stems.values(), default=0))
    common = [change for change, count in stems.most_common() if count >= least]
    return tuple(change for change in common if len(change[0]) <= _LONGEST_LOST)[:_MOST_CHANGES]


def _trigrams(words: Iterable[str]) -> set[str]:
    return {word[at : at + 3] for word in words for at in range(max(len(word) - 2, 1))}
