"""Turns the approved translation of an old source into a draft for a source that is nearly the same."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex
from rapidfuzz import fuzz, process

from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.lexicon.negators import known_negators, tokens_of
from reorder_tf.text.rules import Splitter, bare, joined

LEAST_LIKENESS = 60  # In percent of their characters, between an old source and a new one.
_MOST_CHANGED = 0.5  # Of a sentence's words.
# An old translation is kept if so small a share of its words is not mended. With more, its worth falls this
# steeply with their share, and it must be worth as much as the model's confidence in a new translation.
_FEW_UNMENDED, _COST_OF_UNMENDED = 0.15, 1.5
_SHORTEST_PHRASE = 4  # In letters. A word such as `the` or `of` cannot be translated alone.
_SHORTEST_INFLECTED = 6
_LEAST_CONFIDENCE = 0.5  # In a phrase that is put in. A good translation must not gain made-up words.
_WORD = regex.compile(r"[\pL\pM\pN]+")
_CLOSING = regex.compile(r"(?r)[\p{Terminal_Punctuation}…]*\s*\Z")


class Rendering(NamedTuple):
    """The translations that a phrase may have, the best first, and the model's confidence."""

    translations: Sequence[str] = ()
    confidence: float = 0.0


Render = Callable[[str], Rendering]


class Mended(NamedTuple):
    """`notes` tell a reviewer what has changed. There are none if only spelling or punctuation has."""

    translation: str
    notes: list[str]


class _ChangedPhrase(NamedTuple):
    """A phrase of the old source, what stands there now, and the words on either side. Each may be empty."""

    old: str
    new: str
    before: str
    after: str
    is_copied: bool  # It has only placeholders, numbers and signs, which a translation holds as they are.

    @property
    def size(self) -> int:
        """How many words need translating."""
        return 0 if self.is_copied else max(len(_WORD.findall(phrase)) for phrase in (self.old, self.new))


class Mender:
    """`splitters` are those of the source and the target language."""

    def __init__(self, splitters: Sequence[Splitter], source_language: str) -> None:
        self._splitter, self._target_splitter = splitters
        self._language = source_language

    def mended(self, old: str, translation: str, new: str, render: Render) -> Mended | None:
        """None if the old translation would mislead more than it helps.

        Which phrases it asks to `render` never depends on the answers, so a first call can collect them.
        """
        olds, news = self._splitter.sentences(old), self._splitter.sentences(new)
        translations = self._target_splitter.sentences(translation)
        whole = self._by_word(old, translation, new, render)
        if len(olds) != len(translations) or max(len(olds), len(news)) < 2:
            return whole
        in_parts = self._by_sentence(dict(zip(olds, translations, strict=True)), new, news, render)
        # The whole keeps the translator's layout, so it wins if it lacks nothing.
        is_complete = whole and not any(note.startswith("not") for note in whole.notes)
        return whole if is_complete and len(olds) == len(news) else in_parts or whole

    def _by_sentence(
        self, pairs: dict[str, str], new: str, sentences: Sequence[str], render: Render
    ) -> Mended | None:
        """Each sentence takes the translation of the old one that is most like it, or else the model's."""
        parts: list[str] = []
        notes, rest, has_old = [], new, False
        for sentence in sentences:
            fresh = (render(sentence).translations or [sentence])[0]
            near = process.extractOne(sentence, list(pairs), scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS)
            mended = self._by_word(near[0], pairs[near[0]], sentence, render) if near else None
            gap, _, rest = rest.partition(sentence)
            parts += gap, mended.translation if mended else fresh
            notes += mended.notes if mended else [f"translated anew: “{sentence}”"]
            has_old |= bool(mended)
        notes += ["a sentence was removed"] * (len(sentences) < len(pairs))
        translation = "".join([*parts, rest])
        return Mended(translation, notes) if has_old and same_placeholders(new, translation) else None

    def _by_word(self, old: str, translation: str, new: str, render: Render) -> Mended | None:
        edits = list(self._edits(*(_CLOSING.sub("", text, count=1) for text in (old, new))))
        words = max(1, *(len(_WORD.findall(text)) for text in (old, new)))
        negations = {count_negators(text, self._splitter, self._language) for text in (old, new)}
        if sum(edit.size for edit in edits) > _MOST_CHANGED * words or len(negations) > 1:
            return None
        notes, unmended, approved = [], 0.0, translation
        for edit in edits:
            edited = self._edited(translation, edit, render)
            change = f"“{edit.old}” became “{edit.new}”" if edit.old and edit.new else ""
            change = change or (f"“{edit.new}” was added" if edit.new else f"“{edit.old}” was removed")
            notes.append(f"{'mended' if edited else 'not mended'}: {change}")
            # An addition may be out of place, and several mends may not fit together. Such are half undone.
            is_doubtful = not edit.old or any(other.size for other in edits if other is not edit)
            unmended += (0.5 * is_doubtful * edit.size if edited else max(edit.size, 1)) / words
            translation = edited or translation
        is_worth_more = 1 - _COST_OF_UNMENDED * unmended >= render(new).confidence
        # A translator may have had reasons to drop or repeat a placeholder.
        is_as_approved = same_placeholders(old, new) and same_placeholders(approved, translation)
        is_sound = is_as_approved or same_placeholders(new, translation)
        if not (is_sound and (unmended <= _FEW_UNMENDED or is_worth_more)):
            return None
        return Mended(_closed_like(new, old, translation), notes)

    def _edits(self, old: str, new: str) -> Iterator[_ChangedPhrase]:
        """The phrases that differ in more than case, hyphens, spaces and other signs."""
        olds, news = self._splitter.words(old), self._splitter.words(new)
        a, b = ([self._letters(word) or bare(word) for word in side] for side in (olds, news))
        for _, start, end, new_start, new_end in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
            before, after = olds[start:end], news[new_start:new_end]
            # A placeholder that has become a word, as in `%d files` and `One file`, is an edit of its own.
            is_apart = len(before) == len(after) and any(map(self._splitter.is_copied, before + after))
            parts = [([one], [other]) for one, other in zip(before, after, strict=False)]
            for was, now in parts if is_apart else [(before, after)]:
                if "".join(map(self._letters, was)) != "".join(map(self._letters, now)):
                    is_copied = all(map(self._splitter.is_copied, filter(self._letters, was + now)))
                    left, right = joined(olds[max(start - 1, 0) : start]), joined(olds[end : end + 1])
                    yield _ChangedPhrase(joined(was), joined(now), left, right, is_copied)

    def _letters(self, word: str) -> str:
        """All of a placeholder or a number counts."""
        return bare(word) if self._splitter.is_copied(word) else "".join(_WORD.findall(word.lower()))

    def _edited(self, translation: str, edit: _ChangedPhrase, render: Render) -> str | None:
        """The translation with the same edit. None if we cannot tell where that belongs."""
        olds, new = [edit.old], edit.new
        if not edit.is_copied:
            if any(0 < len(one) < _SHORTEST_PHRASE and one.islower() for one in (edit.old, edit.new)):
                return None
            olds = [*render(edit.old).translations, edit.old]
            if new and render(new).confidence < _LEAST_CONFIDENCE:
                return None
            new = new and next(iter(render(new).translations), new)
        if edit.old:
            edited = replaced(translation, olds, new)
            # If nothing else is left, it was a compound, which also held the words beside the edit.
            return None if (edit.before or edit.after) and (edited or "").lower() == new.lower() else edited
        if not edit.before:
            return f"{new} {translation}"
        if not edit.after:
            space = " " * (not regex.match(r"[,:;]", new))
            return _CLOSING.sub(lambda closing: space + new + closing[0], translation, count=1)
        if not edit.is_copied:
            return None
        place = _find(translation, [edit.before, *render(edit.before).translations])
        return place and f"{translation[: place.end()]} {new}{translation[place.end() :]}"


def replaced(text: str, phrases: Sequence[str], new: str) -> str | None:
    """Puts `new` in the place of the first of the `phrases` that stands in `text` once, as whole words."""
    if not (place := _find(text, phrases)):
        return None
    before, rest = text[: place.start()], new + text[place.end() :]
    if before:
        return (before if new else before.removesuffix(" ")) + rest
    rest = rest.lstrip()
    return rest[:1].upper() + rest[1:] if text[0].isupper() else rest


def count_negators(text: str, splitter: Splitter, language: str) -> int:
    """None are found in a language whose negators are not known."""
    return len(known_negators(language).find(tokens_of(splitter.words(text))).negators)


def _find(text: str, phrases: Sequence[str]) -> regex.Match | None:
    for phrase in filter(None, map(str.strip, phrases)):
        # Not as the name of a placeholder or a tag. A long word may have another ending.
        ending = r"\pL{0,2}" * (len(phrase) > _SHORTEST_INFLECTED and phrase[-1].isalpha())
        found = list(regex.finditer(rf"(?i)(?<![\w%{{<$/-]|%\(){regex.escape(phrase)}{ending}(?!\w)", text))
        if len(found) == 1:
            return found[0]
    return None


def _closed_like(new: str, old: str, translation: str) -> str:
    """If the source's closing mark has changed, the translation's follows."""
    was, now = (_CLOSING.findall(text)[0].strip() for text in (old, new))
    return translation if was == now else _CLOSING.sub("", translation, count=1) + now
