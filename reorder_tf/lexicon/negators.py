"""The words and affixes that negate: looked up for a widely written language, or else learnt from pairs."""

import tomllib
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from typing import Literal, NamedTuple

import regex

from reorder_tf.lexicon.word_table import SIDES, WordPair
from reorder_tf.runtime.sampling import spread_sample
from reorder_tf.text.languages import base_code
from reorder_tf.text.rules import Rewrites, bare, rewriter
from reorder_tf.text.scripts import UNSPACED

Tokens = Sequence[str]  # A sentence's words in lower case, without their spaces.

# `Negators.rewrites` reads a sentence as " one \n token \n a \n line ", and marks the lines that negate.
SEPARATOR = "\n"
_NEGATOR, _IMPLICIT, _END = "\ufde0", "\ufde1", "\ufde2"  # Noncharacters, which no token holds.
MARKED_NEGATOR, MARKED_IMPLICIT = f".*{_NEGATOR}[^{_IMPLICIT}].*", f".*{_IMPLICIT}[^{_END}].*"
_FOLD: Rewrites = (
    ("[\u0307\u0640\u064b-\u0652\u200c\u200d]", ""),
    ("[’‘ʻʼ`]", "'"),
    ("ı", "i"),
    ("[يى]", "ی"),
    ("ك", "ک"),
)
_NEVER = r"[^\s\S]"

_SAMPLE = 20_000  # Pairs.
# A learnt negator is in this many negated sentences that no better one explains, and in this share of all.
_LEAST_SENTENCES, _LEAST_SHARE = 4, 0.02
_LEAST_PRECISION = 0.6  # Of the sentences that hold it, the share whose translation is negated.
_LEAST_EXPLAINED = 0.25  # Of the negated sentences. Below that, words such as "any" have been found.
_SURE_SENTENCES, _SURE_SHARE = 10, 0.1  # Either will do.
_AFFIX_DISCOUNT = 0.9  # An affix must do clearly better than a word, since it also matches unseen words.
_AFFIX_SIZES, _SHORTEST_INFIX, _MOST_LEARNT = range(2, 7), 4, 24
_LEAST_ANSWERED = 0.25  # A table that finds fewer of the other side's negations does not suit the corpus.

_folded = rewriter(_FOLD)
_is_unspaced = regex.compile(f"[{UNSPACED}]").match
_is_negator, _is_implicit = (regex.compile(mark).match for mark in (MARKED_NEGATOR, MARKED_IMPLICIT))


class Negating(NamedTuple):
    """The places of a sentence's tokens that negate."""

    negators: list[int]
    implicit: list[int]

    @property
    def total(self) -> int:
        return len(self.negators) + len(self.implicit)


@dataclass(frozen=True)
class Negators:
    """Those of one side. negators.toml explains the three lists, and how an entry is written."""

    origin: Literal["table", "named", "learnt", "unknown"] = "unknown"
    entries: tuple[str, ...] = ()
    implicit: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()

    @property
    def rewrites(self) -> Rewrites:
        """They run in Python and in the graph. A match may span tokens, as Japanese `ま せ ん` does."""
        pattern = "|".join(f"({_pattern(kind)})" for kind in (self.exceptions, self.entries, self.implicit))
        return *_FOLD, (pattern, rf"\1{_NEGATOR}\2{_IMPLICIT}\3{_END}")

    def find(self, tokens: Tokens) -> Negating:
        """Where a sentence negates."""
        marked = self._mark(SEPARATOR.join(f" {token} " for token in tokens))
        lines = marked.split(SEPARATOR) if _END in marked else []
        return Negating(
            *([at for at, line in enumerate(lines) if test(line)] for test in (_is_negator, _is_implicit))
        )

    def negates(self, tokens: Tokens) -> bool:
        """Whether a sentence has a negator. An implicit one does not count."""
        return bool(self.find(tokens).negators)

    @cached_property
    def _mark(self) -> Callable[[str], str]:
        return rewriter(self.rewrites)


def tokens_of(words: Iterable[str]) -> Tokens:
    """The tokens of words that a `Splitter` gave. A span that holds white space becomes an empty one."""
    return ["" if " " in word[1:] or SEPARATOR in word else bare(word).lower() for word in words]


def negation_sample(pairs: Sequence[WordPair]) -> list[list[Tokens]]:
    """The sources and the targets to learn from. A repeated pair would make its words look like negators."""
    distinct = list(dict.fromkeys((tuple(source), tuple(target)) for source, target in pairs))
    sample = spread_sample(distinct, len(distinct), _SAMPLE)
    return [[tokens_of(pair[side]) for pair in sample] for side in SIDES]


@cache  # Their patterns take long to build.
def known_negators(language: str) -> Negators:
    """Those of the table. There are none for a language that it lacks."""
    code = base_code(language)
    listed = _table().get({"nb": "no", "nn": "no", "bs": "hr", "tl": "fil"}.get(code, code))
    if not listed:
        return Negators()
    return Negators(
        "table", *(tuple(listed.get(key, "").split()) for key in ("negators", "implicit", "except"))
    )


def checked_entries(given: Sequence[str]) -> tuple[str, ...]:
    """A user's negators. Spaces or commas may part them. Raises ValueError for one without a letter."""
    entries = tuple(entry for text in given for entry in regex.findall(r"[^\s,]+", text))
    for entry in entries:
        if not regex.fullmatch(r"(?=.*\pL)[\P{C}\u200c\u200d]{1,60}", entry):
            raise ValueError(f"{entry[:60]!r} is not a word or an affix, such as not, -n't or un-")
    return entries


def find_negators(
    sides: Sequence[Sequence[Tokens]], languages: Sequence[str], named: Sequence[str] = ()
) -> tuple[Negators, Negators]:
    """Both sides' negators, for the sources and targets of a corpus and the entries that a user has named.

    Nothing is learnt unless one side's are in the table or named.
    """
    negators = _with_named(list(map(known_negators, languages)), sides, named)
    found = [list(map(negators[side].find, sides[side])) for side in SIDES]
    known = max(SIDES, key=lambda side: sum(bool(places.negators) for places in found[side]))
    other = 1 - known
    answers = [
        theirs.total > 0 for ours, theirs in zip(found[known], found[other], strict=True) if ours.negators
    ]
    # Even a language that the table has may be written in another script or dialect here.
    if negators[other].origin != "named" and sum(answers) < _LEAST_ANSWERED * len(answers):
        negators[other] = _with_learnt(negators[other], sides[other], found[known])
    return negators[0], negators[1]


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("negators.toml").read_text("utf-8"))


def _with_named(
    negators: list[Negators], sides: Sequence[Sequence[Tokens]], named: Sequence[str]
) -> list[Negators]:
    """Each entry goes to the side whose text has it most. One that begins with ! is an exception."""
    for given in named:
        entry, field = given.removeprefix("!"), "exceptions" if given.startswith("!") else "entries"
        # A side that the table lacks is the likelier one to be meant.
        weights = [1 if side.origin == "table" else 4 for side in negators]
        uses = [weights[side] * sum(map(Negators(entries=(entry,)).negates, sides[side])) for side in SIDES]
        side = max(SIDES, key=uses.__getitem__)
        if uses[side]:
            entries = tuple(dict.fromkeys((entry, *getattr(negators[side], field))))
            is_first = field == "entries" and not negators[side].entries
            origin = "named" if is_first else negators[side].origin
            negators[side] = replace(negators[side], origin=origin, **{field: entries})
    return negators


def _with_learnt(
    negators: Negators, sentences: Sequence[Tokens], translations: Sequence[Negating]
) -> Negators:
    """An entry that explains only a few sentences may do so by chance, and so counts as implicit."""
    learnt = dict(_learn(sentences, translations))
    least = min(_SURE_SENTENCES, _SURE_SHARE * sum(learnt.values()))
    sure = [entry for entry, count in learnt.items() if count >= least and entry not in negators.entries]
    unsure = [entry for entry, count in learnt.items() if count < least]
    negated = sum(bool(found.negators) for found in translations)
    if not sure or sum(learnt.values()) < _LEAST_EXPLAINED * negated:
        return negators
    return Negators("learnt", (*sure, *negators.entries), (*unsure, *negators.implicit), negators.exceptions)


def _learn(sentences: Sequence[Tokens], translations: Sequence[Negating]) -> Iterator[tuple[str, int]]:
    """The entries that best explain which sentences have a negated translation, and how many each does."""
    candidates_in = cache(_candidates_in)
    negated: list[frozenset[str]] = []
    elsewhere: Counter[str] = Counter()  # In halves: a translation with an implicit negator is half negated.
    for tokens, found in zip(sentences, translations, strict=True):
        candidates = frozenset().union(*map(candidates_in, tokens))
        if found.negators:
            negated.append(candidates)
        else:
            elsewhere.update(dict.fromkeys(candidates, 1 if found.implicit else 2))
    least = max(_LEAST_SENTENCES, _LEAST_SHARE * len(negated))
    for _ in range(_MOST_LEARNT):
        unexplained = Counter(entry for candidates in negated for entry in candidates)
        # Precision counts most, or a word that often goes with a negator, such as "can", would win.
        options = [
            (count * precision**4 * _AFFIX_DISCOUNT ** entry.count("-"), len(entry), entry)
            for entry, count in unexplained.items()
            if count >= least
            and (precision := count / (count + elsewhere[entry] / 2 + 1)) >= _LEAST_PRECISION
        ]
        if not options:
            return
        best = max(options)[-1]
        yield best, unexplained[best]
        negated = [candidates for candidates in negated if best not in candidates]


def _candidates_in(token: str) -> frozenset[str]:
    """The entries that match a token."""
    word = _folded(token)
    if not regex.fullmatch(r"(?=.*\pL)[^-_!]+", word):
        return frozenset()
    if _is_unspaced(word):
        return frozenset(word[at : at + size] for at in range(len(word)) for size in (1, *_AFFIX_SIZES))
    sizes = [size for size in _AFFIX_SIZES if size <= len(word)]
    infixes = (word[at : at + size] for size in sizes for at in range(1, len(word) - size + 1))
    return frozenset(
        (
            word,
            *(f"{word[:size]}-" for size in sizes),
            *(f"-{word[-size:]}" for size in sizes),
            *(f"-{infix}-" for infix in infixes if len(infix) >= _SHORTEST_INFIX),
        )
    )


def _pattern(entries: Iterable[str]) -> str:
    """Matches any of the entries, with the whole of its word. RE2 and `regex` read it alike."""
    # By whether other letters may come before, and after.
    forms = {
        (False, False): " (?:{}) ",
        (False, True): " (?:{})[^ ]* ",
        (True, False): " [^ ]*(?:{}) ",
        (True, True): " [^ ]+(?:{})[^ ]* ",
    }
    grouped: dict[str, list[str]] = {}
    for entry in sorted(entries, key=len, reverse=True):
        letters = _folded(unicodedata.normalize("NFC", entry).lower()).strip("-")
        escaped = [regex.sub(r"[!-/:-@\[-^{-~]", r"\\\g<0>", letter) for letter in letters]
        if _is_unspaced(letters):
            grouped.setdefault("{}", []).append(r"[ \n]*".join(escaped))
        else:
            form = forms[entry.startswith("-"), entry.endswith("-")]
            grouped.setdefault(form, []).append("".join(escaped).replace("_", r" \n "))
    return "|".join(form.format("|".join(spelt)) for form, spelt in grouped.items()) or _NEVER
