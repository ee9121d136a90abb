"""Works out which of a file's writing systems, tiers or fields are the source and the target.

Files often name no language, or the wrong one: Toolbox's English fields may well hold French.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import regex

from reorder_tf.errors import InputError
from reorder_tf.formats.lines import check_length
from reorder_tf.formats.pairs import OtherLanguages, Pair, Request, listed, say_skipped
from reorder_tf.runtime.progress import say
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.languages import base_code, differ, fit, is_widely_known, is_written_in, known_tag

# The commonest words of the languages in Latin script that field texts are usually translated into.
_COMMON_WORDS = {
    "bi": "blong long hem olgeta wan nao we mi yu ia bae mo",
    "de": "der die das und ist nicht ein eine ich zu mit sich von den",
    "en": "the of and to is was with that it you he they for in",
    "es": "el la los las de del y que en un una con por es se",
    "fr": "le la les de des du et que en un une est il pour dans se",
    "id": "yang dan di itu ini dengan tidak ke untuk saya dia dari ada",
    "it": "il la di che non per è un una con del della gli si",
    "nl": "de het een van en niet ik dat is op met zijn hij",
    "pt": "o os de do da não que um uma com em é para ele se",
    "sw": "na ya wa kwa katika ni za cha kwamba lakini hii sana",
    "tpi": "bilong long em ol wanpela dispela na mi yu bai olsem pinis",
}
_ALIKE = {"ms": "id"}  # Languages that share those words.
_WORD = regex.compile(r"[\pL\pM]+")
_SAMPLE_TEXTS, _TELLING_WORDS = 2000, 100
_LEAST_DIFFERENT, _LEAST_SHARE, _LEAD = 4, 0.04, 1.3  # Of common words, for a text to be in their language.
_PRIVATE = regex.compile(r"q[a-t][a-z]|mis")  # The codes for languages that have none.

# How well a label suits the language that was asked for.
IMPOSSIBLE, UNLIKELY, POSSIBLE, USUAL, NAMED = -100, -10, 0, 2, 10


class Label(NamedTuple):
    """A writing system, a tier or a field."""

    name: str  # As the file writes it: `en`, `ft` or `\xe`.
    language: str = ""  # If the file states it.
    is_vernacular: bool = False  # Whether it holds the headwords or the transcription, and no translation.
    usual_language: str = ""  # What such a field is meant to hold.


Sides = tuple[Label, Label]  # The source and the target.


class FieldSentence(NamedTuple):
    """A sentence and its translations."""

    line: int
    texts: Mapping[Label, str]


class Labels:
    """A file's labels, with some `texts` of each. Of two that suit equally, the earlier is taken."""

    def __init__(self, texts: Mapping[Label, Sequence[str]]) -> None:
        self._texts = {
            label: spread_sample(found, len(found), _SAMPLE_TEXTS) for label, found in texts.items()
        }
        self._sizes = {label: len(found) for label, found in texts.items()}
        self._languages = {label: _language_of(label, found) for label, found in self._texts.items()}

    def described(self) -> list[str]:
        """Each label for a message, with the language that its words show."""
        return [
            label.name + f" (which reads as {language})" * (language != label.language)
            for label, language in self._languages.items()
        ]

    def sentence_sides(self, name: object, request: Request) -> Sides:
        """The source and the target among labels of sentences. Raises InputError where that is in doubt."""
        if request.columns:
            return self._named(name, request.columns[0]), self._named(name, request.columns[1])
        likely = {
            sides: suits
            for sides, suits in self._ranked(request.languages).items()
            if min(suits) >= POSSIBLE
            and not (sides[0].is_vernacular and sides[1].is_vernacular and min(suits) <= USUAL)
            and all(map(self._has_common_words, sides, request.languages, suits))
        }
        if likely:
            best, suits = next(iter(likely.items()))
            side = int(best[0].is_vernacular)  # That of the translation.
            rivals = [
                sides for sides in likely if likely[sides] == suits and sides[1 - side] == best[1 - side]
            ]
            if suits[side] > POSSIBLE or len(rivals) == 1:
                return best
        raise OtherLanguages(name, self.described(), request.languages, ", or with --columns")

    def dictionary_sides(self, languages: Sequence[str]) -> list[Sides]:
        """The choices that the labels leave open, best first. A corpus's spelling can decide among them."""
        ranked = self._ranked(languages)
        if likely := {sides: suits for sides, suits in ranked.items() if min(suits) >= POSSIBLE}:
            ranked = likely
        else:  # A small language may go by another code, or pass for its big relative.
            small = _vernacular_side(languages)
            ranked = {sides: suits for sides, suits in ranked.items() if sides[small].is_vernacular}
        best = next(iter(ranked.values()), ())
        return [
            sides
            for sides, suits in ranked.items()
            if all(top <= USUAL or suit == top for suit, top in zip(suits, best, strict=True))
        ]

    def _ranked(self, languages: Sequence[str]) -> dict[Sides, tuple[int, int]]:
        """Each source and target that is possible, with how well the two suit. The best come first."""
        sources, targets = (
            {label: self._suit(label, wanted) for label in self._texts} for wanted in languages
        )
        found = {}
        for source, target in permutations(self._texts, 2):
            suits = sources[source], targets[target]
            # Two translations make a pair only if both are named.
            if min(suits) > (IMPOSSIBLE if source.is_vernacular or target.is_vernacular else USUAL):
                found[source, target] = suits
        small = _vernacular_side(languages)
        order = sorted(found, key=lambda sides: (-sum(found[sides]), sides[1 - small].is_vernacular))
        return {sides: found[sides] for sides in order}

    def _has_common_words(self, label: Label, wanted: str, suit: int) -> bool:
        """False if sentences that no label calls so lack the common words of the `wanted` language."""
        common, words = _COMMON_WORDS.get(base_code(wanted), "").split(), _words(self._texts[label])
        if suit > USUAL or not common or words.total() < _TELLING_WORDS:
            return True
        return sum(words[word] for word in common) >= _LEAST_SHARE * words.total()

    def _holds_remarks(self, label: Label, wanted: str) -> bool:
        """Whether the usual field for the `wanted` language is ten times as full, and may be in it."""
        return not label.is_vernacular and any(
            fit(wanted, other.usual_language) is not None and not differ(wanted, self._languages[other])
            for other, size in self._sizes.items()
            if size > 10 * self._sizes[label]
        )

    def _named(self, name: object, column: str) -> Label:
        for label in self._texts:
            if label.name.lstrip("\\").casefold() == column.strip().lstrip("\\").casefold():
                return label
        raise InputError(f"{name} has {listed(self.described())}, but no {column}. Check --columns.")

    def _suit(self, label: Label, wanted: str) -> int:
        language, texts = self._languages[label], self._texts[label]
        if not wanted:
            return POSSIBLE
        if not label.language and self._holds_remarks(label, wanted):
            return UNLIKELY
        if (distance := fit(wanted, language)) is not None:
            return NAMED - distance
        if language and _ALIKE.get(base_code(wanted)) == language:
            return USUAL
        is_wide = prominence(wanted) > 0
        if is_wide and not label.is_vernacular and is_written_in(wanted, texts) is False:
            return IMPOSSIBLE
        if differ(wanted, language) and prominence(language):
            return IMPOSSIBLE if is_wide else UNLIKELY  # Small languages go by many codes.
        if _is_public(wanted) and _is_public(language):
            return UNLIKELY
        return POSSIBLE if fit(wanted, label.usual_language) is None else USUAL


def pairs_of(name: object, rows: Iterable[FieldSentence], request: Request) -> Iterator[Pair]:
    """The sentences that have both sides. Says on stderr which labels it takes, and what it skips."""
    rows = list(rows)
    texts: dict[Label, list[str]] = defaultdict(list)
    for row in rows:
        for label, text in row.texts.items():
            texts[label] += filter(None, [text])
    fullest = sorted(filter(texts.get, texts), key=lambda label: -len(texts[label]))
    if len(fullest) < 2:
        raise NoTranslations(name, [label.name for label in fullest])
    sides = Labels({label: texts[label] for label in fullest}).sentence_sides(name, request)
    pairs = (Pair(row.line, *(row.texts.get(side, "") for side in sides)) for row in rows)
    return whole_pairs(name, pairs, [sides])


def example_pairs(name: object, examples: Iterable[FieldSentence], request: Request) -> Iterator[Pair]:
    """A dictionary's examples, each once: a sentence often illustrates several of its words."""
    distinct: dict[frozenset, FieldSentence] = {}
    for row in examples:
        distinct.setdefault(frozenset(row.texts.items()), row)
    if request.terms or not any(sum(map(bool, row.texts.values())) > 1 for row in distinct.values()):
        lack = "" if request.terms else " with no translated examples"
        raise InputError(f"{name} is a dictionary{lack}. Give it with --dictionary.")
    return pairs_of(name, distinct.values(), request)


def whole_pairs(name: object, pairs: Iterable[Pair], sides: Iterable[Sides]) -> Iterator[Pair]:
    """Counts the pairs with a blank side in one line, since much of a field text has no translation yet."""
    sources, targets = (
        listed(list({label.name: None for label in side})) for side in zip(*sides, strict=True)
    )
    say(f"{name}: took {sources} as the source, {targets} as the target.")
    skipped = Counter[str]()
    for pair in pairs:
        check_length(f"{name}, line {pair.line}", pair.source, pair.target)
        if _WORD.search(pair.source) and _WORD.search(pair.target):
            yield pair
        elif pair.source or pair.target:
            skipped["not in both languages"] += 1
    say_skipped(name, skipped)


class NoTranslations(OtherLanguages):
    """A text that nobody has translated yet. Among several files, it is left out."""

    def __init__(self, name: object, found: Sequence[str]) -> None:
        self.found = ["no translation"]
        has = f" It has only {listed(found)}." if found else ""
        InputError.__init__(self, f"{name} holds no sentence with a free translation.{has}")


def language_by_words(texts: Sequence[str], least_share: float = _LEAST_SHARE) -> str:
    """The language whose common words the texts are full of, or nothing."""
    words = _words(texts)
    found = {language: [words[word] for word in common.split()] for language, common in _COMMON_WORDS.items()}
    first, second, *_ = sorted(found, key=lambda language: -sum(found[language]))
    is_clear = sum(found[first]) >= max(least_share * words.total(), _LEAD * sum(found[second]))
    return first if is_clear and sum(map(bool, found[first])) >= _LEAST_DIFFERENT else ""


def _language_of(label: Label, texts: Sequence[str]) -> str:
    """The stated language, unless it is one that we can check and the words show another."""
    stated = base_code(label.language)
    if label.is_vernacular or (stated and stated not in _COMMON_WORDS):
        return label.language
    shown = language_by_words(texts)
    return label.language if shown in ("", stated) else shown


def _vernacular_side(languages: Sequence[str]) -> int:
    """With nothing else to go by, the vernacular is the less widely written language, or the source."""
    return int(prominence(languages[1]) < prominence(languages[0]))


def _words(texts: Sequence[str]) -> Counter[str]:
    return Counter(_WORD.findall(" ".join(texts).lower()))


def _is_public(language: str) -> bool:
    return bool(known_tag(language)) and not _PRIVATE.fullmatch(base_code(language))


def prominence(language: str) -> int:
    """0 for a language that CLDR lacks, 2 for one that many texts are translated into, and else 1."""
    tag = known_tag(language)
    return 2 if base_code(language) in _COMMON_WORDS else int(tag is not None and is_widely_known(tag))
