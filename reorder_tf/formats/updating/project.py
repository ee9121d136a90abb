"""Puts a project's approved translations in front of the model, with no new export."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from rapidfuzz import fuzz, process

from reorder_tf.formats.catalogues.entries import Entry, is_stub
from reorder_tf.formats.messages.conventions import is_date_pattern
from reorder_tf.formats.messages.icu import is_icu
from reorder_tf.formats.messages.search import Answer, Key, Search, search_all
from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.formats.updating.mending import (
    LEAST_LIKENESS,
    Mender,
    Render,
    Rendering,
    count_negators,
    replaced,
)
from reorder_tf.formats.updating.voice import Voice, forms_of_address
from reorder_tf.limits import OK
from reorder_tf.text.rule_table import rules_for
from reorder_tf.text.rules import Splitter

_ALTERNATIVES = 8
_SHOWN_LIKENESS = 70  # In percent. Such an old source is shown, even if we cannot mend its translation.
# An alternative's log probability may be this far below that of the network's best, and it must be like that.
_MOST_LOSS, _ALTERNATIVE_LIKENESS = 4.0, 60


class Project:
    """Its `search` answers as the `model` does, but from the approved `entries` where they can tell."""

    def __init__(self, entries: Iterable[Entry], model: Search, languages: Sequence[str]) -> None:
        self._model, self._languages = model, languages
        self._by_source: defaultdict[str, list[Entry]] = defaultdict(list)
        self._by_lower_case: dict[str, Entry] = {}
        self._by_context: defaultdict[str, dict[str, Entry]] = defaultdict(dict)  # And then likewise.
        for entry in entries:
            if entry.target.strip() and not is_stub(entry.source, entry.target):
                self._by_source[entry.source].append(entry)
                self._by_lower_case[entry.source.lower()] = entry
                self._by_context[entry.context][entry.source.lower()] = entry

    def search(self, texts: Sequence[str], contexts: Sequence[str] | None = None) -> list[Answer]:
        """An answer that goes back to the translation of another source names that in `previous`."""
        keys = list(zip(texts, contexts or [""] * len(texts), strict=True))
        near = {key: old for key in keys if not self._exact(key) and (old := self._nearest(*key))}
        phrases: list[Key] = []

        def collect(phrase: str) -> Rendering:
            phrases.append((phrase, ""))
            return Rendering()

        # A dry run tells which phrases the mending needs, so that one request serves them all.
        for (text, _), old in near.items():
            self._mender.mended(old.source, old.target, text, collect)
        answers = self._answers([*keys, *phrases])

        def render(phrase: str) -> Rendering:
            if (answer := answers[phrase, ""])["status"] != OK:
                return Rendering()
            translations = [answer["translation"], *self._voice.glosses(phrase)]
            return Rendering(translations, answer.get("confidence", 1.0))

        mended = {key: self._from_old(key[0], old, answers[key], render) for key, old in near.items()}
        return [mended.get(key, answers[key]) for key in keys]

    @cached_property
    def _splitters(self) -> list[Splitter]:
        samples = list(self._by_source), [entries[-1].target for entries in self._by_source.values()]
        sides = zip(self._languages, samples, strict=True)
        return [Splitter(rules_for(language, sample=sample, letters="")) for language, sample in sides]

    @cached_property
    def _mender(self) -> Mender:
        return Mender(self._splitters, self._languages[0])

    @cached_property
    def _voice(self) -> Voice:
        pairs = [(source, entries[-1].target) for source, entries in self._by_source.items()]
        return Voice(pairs, self._splitters, self._languages[1])

    def _exact(self, key: Key) -> Answer | None:
        """As in the model's memory, a hit is approved only if it has that context and no rival."""
        entries = [entry for entry in self._by_source.get(key[0], ()) if not entry.needs_review]
        in_context = [entry.target for entry in entries if entry.context == key[1]]
        if not (targets := in_context or [entry.target for entry in entries]):
            return None
        target = max(reversed(targets), key=targets.count)
        if not in_context:
            return _draft(target, ["approved in this project for another context"])
        if len(set(targets)) > 1:
            return _draft(target, ["this project has several translations of it"])
        return {"status": OK, "translation": target, "origin": "memory"}

    def _nearest(self, text: str, context: str) -> Entry | None:
        """One with the same context comes first: in a resource file, that is the text before it changed."""
        if is_icu(text) or "|" in text or is_date_pattern(text):  # Those are not sentences.
            return None
        for entries in self._by_context[context] if context else {}, self._by_lower_case:
            if found := process.extractOne(
                text.lower(), entries.keys(), scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS
            ):
                return entries[found[0]]
        return None

    def _from_old(self, text: str, old: Entry, fresh: Answer, render: Render) -> Answer:
        """The old translation if it can be mended, or else the `fresh` answer.

        An approved answer gives way only to one whose source differed in no more than spelling.
        """
        is_approved, missing = fresh.get("origin") == "memory", self._voice.missing_terms
        mended = self._mender.mended(old.source, old.target, text, render)
        # Replacing a compound can take a second term with it.
        is_sound = mended and set(missing(text, mended.translation)) <= set(missing(text, old.target))
        if mended and is_sound and not (mended.notes and is_approved):
            notes = ["made from the translation of the old source", *mended.notes]
            # Without notes, its words are those that a person has approved.
            objections = self._voice.objections(text, mended.translation) if mended.notes else []
            return {**_draft(mended.translation, notes + objections), "previous": old.source}
        if is_approved or fuzz.ratio(old.source, text) < _SHOWN_LIKENESS:
            return fresh
        return {
            **_warned(fresh, [f"the old source was translated as “{old.target}”"]),
            "previous": old.source,
        }

    def _answers(self, keys: Sequence[Key]) -> dict[Key, Answer]:
        """The project's exact hits, and for the rest the model's translations that agree with it best."""
        exact = {key: answer for key in keys if (answer := self._exact(key))}
        answers = search_all(self._model, (key for key in keys if key not in exact))
        doubtful = {
            key: answer["translation"]
            for key, answer in answers.items()
            if answer["status"] == OK and self._voice.objections(key[0], answer["translation"])
        }
        alternatives = search_all(self._model, doubtful, n_best=_ALTERNATIVES, memory=False)
        terms = (term for key, first in doubtful.items() for term in self._voice.missing_terms(key[0], first))
        words = search_all(self._model, ((term.word, "") for term in terms))
        for key in doubtful:
            answers[key] = self._in_voice(key[0], answers[key], alternatives[key], words)
        return answers | exact

    def _in_voice(
        self, text: str, answer: Answer, alternatives: Answer, words: Mapping[Key, Answer]
    ) -> Answer:
        """Takes the alternative that agrees best, and puts in the project's terms that it still lacks.

        `words` has the model's translation of each such term alone, which tells us what to replace.
        """
        voice, first = self._voice, answer["translation"]
        scores = alternatives.get("scores", ())
        likely = (
            other
            for other, score in zip(alternatives["translations"], scores, strict=False)
            if score >= scores[0] - _MOST_LOSS and self._may_replace(text, first, other)
        )
        best = min([first, *likely], key=lambda translation: len(voice.objections(text, translation)))
        notes = ["chosen among the model's translations to agree with the project"] * (best != first)
        for term in voice.missing_terms(text, best):
            edited = replaced(best, [term.word, words[term.word, ""]["translation"]], term.translation)
            if edited and same_placeholders(text, edited):
                best = edited
                notes.append(f"the project's “{term.translation}” was put in for “{term.word}”")
        changed = {"translation": best, "origin": "draft"}
        return {**_warned(answer, notes + voice.objections(text, best)), **changed}

    def _may_replace(self, text: str, first: str, other: str) -> bool:
        """An alternative must not agree with the project merely by leaving something out."""
        splitter, language = self._splitters[1], self._languages[1]
        traits = {
            (count_negators(side, splitter, language), bool(forms_of_address(side, language)))
            for side in (first, other)
        }
        is_alike = len(traits) == 1 and fuzz.ratio(first, other) >= _ALTERNATIVE_LIKENESS
        is_no_worse = set(self._voice.objections(text, other)) <= set(self._voice.objections(text, first))
        return is_alike and is_no_worse and same_placeholders(text, other)


def _draft(translation: str, warnings: Sequence[str]) -> Answer:
    """Its `parts` are empty, so that `search_messages` does not take its source apart."""
    return _warned({"status": OK, "translation": translation, "origin": "draft", "parts": []}, warnings)


def _warned(answer: Answer, warnings: Sequence[str]) -> Answer:
    return {**answer, "warnings": "; ".join(filter(None, [answer.get("warnings"), *warnings]))}
