"""ELAN's annotation files (`.eaf`). Every project names and nests its tiers in a way of its own."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from reorder_tf.errors import InputError
from reorder_tf.formats.field.flex import joined_words
from reorder_tf.formats.field.labels import (
    Label,
    Labels,
    NoTranslations,
    Sides,
    language_by_words,
    whole_pairs,
)
from reorder_tf.formats.pairs import Pair, Request, listed
from reorder_tf.formats.tables.columns import is_text
from reorder_tf.formats.xml_files import Element, read_elements
from reorder_tf.runtime.progress import say
from reorder_tf.text.languages import fit, is_widely_known, known_tag
from reorder_tf.text.scripts import length_in_words


def _named(names: str) -> regex.Pattern:
    return regex.compile(rf"(?i)(?<!\pL)(?:{names})(?!\pL)")


_TRANSLATION = _named(r"ft\pL?|f[enr]|free|transl\pL*|trad\pL*|übersetzung|перевод|terjemahan|phrase gls")
_TRANSCRIPTION = _named(r"tx|txt|texte?|transcr\pL*|transkr\pL*|orth\pL*|utterances?|speech|sentences?")
_NOTE = _named(r"notes?|notas?|nt|comm?|comments?|cm|lit|literal|ref|segnum|speakers?|initials|title")
_SPEAKER = regex.compile(r"@.*|^.*?_(?=(?:paragraph|phrase|word|morph)-)")  # As in `ft@A` and `A_phrase-gls`.
_TIME = regex.compile(r"|-?[0-9]+(?:\.[0-9]+)?")
_COMMON_IN_SENTENCES = 0.1  # The least share of a language's common words in a tier that is taken for it.
_GRAMMAR = regex.compile(r"[-=:.–]\d?[A-Z]{2,}\b|\b[A-Z]{2,}[-=:.–]\w|\t")  # A line of glosses or morphemes.


class _Annotation(NamedTuple):
    line: int
    text: str
    start: float
    end: float
    parent: str = ""  # Empty if it has times of its own.


class _Tier:
    def __init__(self, element: Element, parent: "_Tier | None") -> None:
        self.id, self.speaker = element.get("TIER_ID", ""), element.get("PARTICIPANT", "")
        self.kind, self.language = element.get("LINGUISTIC_TYPE_REF", ""), element.get("LANG_REF", "")
        self.name = _SPEAKER.sub("", self.id).removeprefix(f"{self.speaker}_") or self.id
        self.parent = parent
        self.lineage: list[_Tier] = [self, *(parent.lineage if parent else ())]  # Up to the top tier.
        self.annotations: dict[str, _Annotation] = {}  # By id.

    @cached_property
    def texts(self) -> list[str]:
        return [annotation.text for annotation in self.annotations.values() if annotation.text]

    @cached_property
    def _starts(self) -> list[tuple[float, str]]:
        return sorted((annotation.start, id_) for id_, annotation in self.annotations.items())

    def around(self, other: _Annotation) -> str | None:
        """The id of this tier's annotation that spans the middle of another tier's."""
        middle = (other.start + other.end) / 2
        place = bisect_right(self._starts, middle, key=lambda start: start[0]) - 1
        return id_ if place >= 0 and self.annotations[id_ := self._starts[place][1]].end >= middle else None

    def is_named(self, pattern: regex.Pattern) -> bool:
        return bool(pattern.search(" ".join(_words_of(self.name))))


def read_elan(path: Path, request: Request) -> Iterator[Pair]:
    """Each utterance with its free translation, for all speakers, in the order of the recording."""
    *_, root = read_elements(path, "annotation_document", "an ELAN file")
    chosen = _chosen(path, [tier for tier in _tiers(path, root) if tier.texts], request)
    timed = sorted(found for tiers in chosen.values() for pair in tiers for found in _timed_pairs(*pair))
    return whole_pairs(path, (pair for _, pair in timed), chosen)


def _chosen(path: Path, tiers: Sequence[_Tier], request: Request) -> dict[Sides, list[tuple[_Tier, _Tier]]]:
    """The source and target tiers of each speaker, by their labels."""
    texts: dict[str, list[str]] = defaultdict(list)
    trees, speakers = defaultdict(list), defaultdict(list)
    for tier in tiers:
        texts[tier.name] += tier.texts  # All speakers' tiers of one name show its language together.
        trees[tier.lineage[-1]].append(tier)
        speakers[tier.speaker].append(tier)
    problems = []
    # A translation mostly hangs under its utterance. If not, it stands beside it, with like times.
    for groups in trees.values(), speakers.values(), [tiers]:
        chosen, left_out = defaultdict(list), []
        for labelled in (_labelled(group, texts, request) for group in groups):
            if len(labelled) < 2:
                continue
            labels = Labels({label: texts[label.name] for label in labelled})
            try:
                source, target = labels.sentence_sides(path, request)
                chosen[source, target].append((labelled[source], labelled[target]))
            except InputError as error:
                problems.append(error)
                left_out += [tier.id for tier in labelled.values()]
        if chosen and left_out:
            say(f"{path}: left out the tiers {listed(left_out)}, which do not have the two sides.")
        if chosen:
            return chosen
    raise problems[0] if problems else NoTranslations(path, list(texts))


def _tiers(path: Path, root: Element) -> list[_Tier]:
    """Parents come before their children."""
    times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "") for slot in root.iterfind("TIME_ORDER/*")}
    under = defaultdict(list)
    for element in root.iterfind("TIER"):
        under[element.get("PARENT_REF")].append(element)
    tiers: list[_Tier] = []
    waiting: list[tuple[Element, _Tier | None]] = [(element, None) for element in under.pop(None, ())]
    for element, parent in waiting:
        tier = _Tier(element, parent)
        tier.annotations = dict(_annotations(path, element, parent, times))
        tiers.append(tier)
        waiting += [(child, tier) for child in under.pop(tier.id, ())]
    for parent_id, (orphan, *_) in under.items():
        raise _damaged(path, orphan, f"the tier {orphan.get('TIER_ID')} has no parent {parent_id}")
    return tiers


def _annotations(
    path: Path, tier: Element, parent: _Tier | None, times: Mapping[str, str]
) -> Iterator[tuple[str, _Annotation]]:
    elements = tier.findall("ANNOTATION/*")
    spans = _spans(path, [element for element in elements if element.tag == "ALIGNABLE_ANNOTATION"], times)
    for element in elements:
        text, above_id = element.findtext("ANNOTATION_VALUE", "").strip(), element.get("ANNOTATION_REF", "")
        if element.tag == "ALIGNABLE_ANNOTATION":
            start, end = next(spans)
        elif parent and (above := parent.annotations.get(above_id)):
            start, end = above.start, above.end
        else:
            raise _damaged(path, element, f"an annotation refers to {above_id}, which its parent tier lacks")
        yield element.get("ANNOTATION_ID"), _Annotation(element.sourceline, text, start, end, above_id)


def _spans(path: Path, elements: Sequence[Element], times: Mapping[str, str]) -> Iterator[list[float]]:
    """The start and end of each. Slots that have no time share that between their neighbours evenly."""
    slots = [(element, element.get(f"TIME_SLOT_REF{n}")) for element in elements for n in (1, 2)]
    for element, slot in slots:
        if slot not in times or not _TIME.fullmatch(times[slot]):
            raise _damaged(path, element, f"the time slot {slot} is missing or is no number")
    places = (np.arange(len(slots)) + 1) // 2  # One annotation ends where the next begins.
    known = {place: float(times[slot]) for place, (_, slot) in zip(places, slots, strict=True) if times[slot]}
    guessed = np.interp(places, list(known), list(known.values())) if known else places
    found = [float(times[slot] or guess) for (_, slot), guess in zip(slots, guessed, strict=True)]
    return (found[start : start + 2] for start in range(0, len(found), 2))


def _damaged(path: Path, element: Element, cause: str) -> InputError:
    return InputError(
        f"{path}, line {element.sourceline}: {cause}. Open the file in ELAN, and save it again."
    )


def _labelled(tiers: Sequence[_Tier], texts: Mapping[str, list[str]], request: Request) -> dict[Label, _Tier]:
    """The transcription among one speaker's tiers, and its translations. With --columns, all the tiers."""
    if request.columns:
        return {Label(tier.name): tier for tier in tiers}
    languages = {tier: _language(tier, request) for tier in tiers if _holds_speech(tier, texts[tier.name])}

    def is_widely_read(tier: _Tier) -> bool:
        tag = known_tag(languages[tier])
        return bool(tag and is_widely_known(tag)) or bool(
            language_by_words(texts[tier.name], _COMMON_IN_SENTENCES)
        )

    def unlikeness(tier: _Tier) -> tuple[int, ...]:
        is_sparse = 2 * len(tier.texts) < len(tier.annotations)
        by_name = tier.is_named(_TRANSLATION), not tier.is_named(_TRANSCRIPTION)
        return *by_name, is_widely_read(tier), is_sparse, len(tier.lineage), len(tier.annotations)

    if not (spoken := min(languages, key=unlikeness, default=None)):
        return {}
    others = [
        tier for tier in languages if tier is not spoken and _may_translate(tier, spoken, languages[tier])
    ]
    named = [tier for tier in others if tier.is_named(_TRANSLATION)]
    # Beside a tier that is named as a translation, one with a few annotations holds remarks.
    fewest = max((len(tier.texts) for tier in named), default=0) / 3
    foreign = [
        tier
        for tier in others
        if len(tier.texts) > fewest
        and (is_widely_read(tier) or languages[tier] not in ("", languages[spoken]))
    ]
    # People give one type to tiers of all kinds, so a type counts only where nothing else does.
    translations = named + foreign or [tier for tier in others if _TRANSLATION.search(tier.kind)]
    translations.sort(key=lambda tier: (tier not in named, -len(tier.texts)))
    return {Label(tier.name, languages[tier], tier is spoken): tier for tier in (spoken, *translations)}


def _words_of(name: str) -> list[str]:
    return regex.findall(r"\p{Lu}?[\p{Ll}\pM'’]+|\pL+", name)


def _language(tier: _Tier, request: Request) -> str:
    """What the tier states, or what a name such as `English` or `ft-rus` says."""
    if known_tag(tier.language):
        return tier.language
    for word in reversed(_words_of(tier.name)):
        is_asked = any(fit(language, word) is not None for language in request.languages)
        is_marker = len(word) < 3 and not tier.is_named(_TRANSLATION)  # Such as `or` and `gl`.
        if is_asked or (not is_marker and (tag := known_tag(word)) and is_widely_known(tag)):
            return word
    return ""


def _holds_speech(tier: _Tier, texts: Sequence[str]) -> bool:
    """Not notes, numbers, speakers' names, or glosses of grammar."""
    if tier.is_named(_NOTE) or 10 * len(set(texts)) < min(len(texts), 200):
        return False
    if tier.is_named(_TRANSCRIPTION) or tier.is_named(_TRANSLATION):
        return any(map(is_text, texts))
    return 2 * sum(is_text(text) and not _GRAMMAR.search(text) for text in texts) > len(texts)


def _may_translate(tier: _Tier, spoken: _Tier, language: str) -> bool:
    """False for a tier that repeats the `spoken` one, glosses its single words, or is another speaker's."""
    if tier.is_named(_TRANSLATION):
        return True
    is_apart = tier.lineage[-1] is not spoken.lineage[-1] or tier in spoken.lineage
    if tier.is_named(_TRANSCRIPTION) or (is_apart and not language):
        return False
    words, spoken_words = " ".join(tier.texts).split(), set(" ".join(spoken.texts).split())
    is_finer = len(tier.annotations) > 1.5 * len(tier.lineage[-1].annotations)
    is_glosses = is_finer and length_in_words(words) < 2 * len(tier.texts)
    return not is_glosses and 2 * sum(word in spoken_words for word in words) < len(words)


def _timed_pairs(source: _Tier, target: _Tier) -> Iterator[tuple[float, Pair]]:
    """Joins what the two tiers hold under each annotation of the lowest tier that is above both."""
    shared = [tier for tier in source.lineage if tier in target.lineage]
    units = shared[0] if shared else min(source, target, key=lambda tier: len(tier.annotations))
    found: defaultdict[object, tuple[list[_Annotation], ...]] = defaultdict(lambda: ([], []))
    for side, tier in enumerate((source, target)):
        for id_, annotation in tier.annotations.items():
            found[_unit(id_, tier, units) or (side, id_)][side].append(annotation)
    for sides in found.values():
        first = [*sides[0], *sides[1]][0]
        texts = (
            joined_words(part.text for part in sorted(side, key=lambda part: part.start)) for side in sides
        )
        yield first.start, Pair(first.line, *texts)


def _unit(id_: str, tier: _Tier, units: _Tier) -> str | None:
    """The id of the annotation of `units` that this annotation of `tier` belongs to."""
    while tier is not units and tier.parent and tier.annotations[id_].parent:
        id_, tier = tier.annotations[id_].parent, tier.parent
    return id_ if tier is units else units.around(tier.annotations[id_])
