"""The gaps of an XLIFF file, and the notes that its drafts get."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry, keys_among
from reorder_tf.formats.catalogues.xliff import Segment, XliffFile, add_note, our_notes, remove_note
from reorder_tf.formats.filling.document import (
    LEFT_BECAUSE,
    Difference,
    Gap,
    Outcome,
    Saved,
    Warn,
    read_back,
)
from reorder_tf.formats.filling.languages import new_language
from reorder_tf.formats.filling.xliff_merge import OLD_SOURCE, OLD_TRANSLATION, XliffMerge
from reorder_tf.formats.messages.icu import is_icu
from reorder_tf.formats.resources.drafts import APPROVED
from reorder_tf.formats.xml_files import Element, serialized

_SIZE = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"
_IN_CHARACTERS = ("maxwidth", f"{_SIZE}sizeRestriction", "{MQXliff}maxlengthchars")
_IN_BYTES = ("maxbytes", f"{_SIZE}storageRestriction")
# Of a width in pixels, the default, we know only that a character takes at least one.
_COUNTABLE = ("char", "glyph", "col", "pixel", "byte")


class XliffDocument:
    """With `existing`, it is that translation, and `path` is the newly extracted file that it must follow."""

    def __init__(self, path: Path, encoding: str, existing: Path | None = None) -> None:
        self._file = XliffFile(existing or path)
        self._approved = [one for one in self._file.entries() if not one.needs_review] if existing else []
        self._merge = XliffMerge(self._file)
        if existing and not existing.samefile(path):
            self._merge.follow(XliffFile(path))
        self.changes = self._merge.changes
        self._kept: Counter[str] = Counter()

    def approved(self) -> list[Entry]:
        return self._approved

    def gaps(self, languages: Sequence[str], warn: Warn) -> Iterator[Gap]:
        file = self._file
        for part in file.parts:
            declared, segments = file.languages(part), list(file.segments(part))
            is_translated = any(
                not (one.is_untranslated or one.needs_review or one.translation == one.source.text)
                for one in segments
            )
            if new := new_language(file.path, declared, languages, warn, is_translated):
                file.set_target_language(part, new)
            elif file.is_version_2 and not declared[1]:
                raise InputError(f"{file.path} must name its target language.", flags="Give --target-lang.")
            keys = keys_among((segment.source.text for segment in segments), file.path, warn)
            self._remove_spent_notes(segments)
            for segment in segments:
                if rule := _rule_that_keeps(segment):
                    self._kept[rule] += 1
                    continue
                if not (segment.unit in self._merge.added or _failures(segment.unit)):
                    self.changes[Difference.NEW] += 1
                line = self._merge.lines.get(segment.unit, segment.line)
                yield _gap(segment)._replace(line=line, is_key=segment.source.text in keys)

    def saved(self) -> Saved:
        def contents(file: XliffFile) -> list[Entry]:
            return [entry._replace(line=0) for entry in file.entries()]

        path, content = self._file.path, serialized(self._file.root)
        read_back(path, lambda: contents(XliffFile(path, content)) == contents(self._file))
        return Saved(content, kept=self._kept)

    def _remove_spent_notes(self, segments: Sequence[Segment]) -> None:
        """Our notes go once every sentence of their unit is approved."""
        noted = [segment for segment in segments if our_notes(segment.unit)]
        unfinished = {one.unit for one in noted if one.needs_review or not _rule_that_keeps(one)}
        for unit in {segment.unit for segment in noted} - unfinished:
            self.changes[Difference.APPROVED] += 1
            for note in our_notes(unit):
                remove_note(note)


def _rule_that_keeps(segment: Segment) -> str:
    """Nothing for a segment that needs a translation."""
    if segment.source.is_blank or segment.is_locked:
        return "blank" if segment.source.is_blank else "locked"
    if segment.is_untranslated:
        return ""
    return "marked for review" if segment.needs_review else "already translated"


def _failures(unit: Element) -> list[Element]:
    """Our notes that say why an earlier run left it untranslated."""
    return [note for note in our_notes(unit) if (note.text or "").startswith(LEFT_BECAUSE)]


def _gap(segment: Segment) -> Gap:
    source, failures = segment.source, _failures(segment.unit)

    def revise(translations: list[str], warn: Warn) -> list[str]:
        if (translation := source.in_fixed_order(translations[0])) != translations[0]:
            warn("its codes may not be reordered, so they were put back in the source's order")
        if doubt := _excess(segment.holder, source.without_codes(translation), segment.beside):
            warn(doubt)
        if source.has_sub_flows:
            warn("the text inside its codes is copied, and still needs translating")
        return [translation]

    def fill(translations: list[str], needs_review: bool) -> None:
        # A message has as many branches as its language needs, each with its codes.
        segment.translate(translations[0], needs_review, may_repeat=is_icu(source.text))

    def note(outcome: Outcome) -> None:
        for failure in set(failures).intersection(our_notes(segment.unit)):
            remove_note(failure)
        written = {one.text or "": one for one in our_notes(segment.unit)}
        if outcome.status == APPROVED:
            # Our notes go once a unit is approved, but nobody has seen its old translation go.
            for text, one in written.items():
                if text.startswith((OLD_SOURCE, OLD_TRANSLATION)):
                    one.attrib.clear()
            return
        for text in [*outcome.warnings, OLD_SOURCE + outcome.previous]:
            if text not in (*written, OLD_SOURCE):
                add_note(segment.unit, text)

    return Gap(
        segment.line,
        [source.text],
        fill,
        always_marked=segment.shares_a_draft,
        context=segment.context,
        is_message=True,
        revise=revise,
        note=note,
    )


def _excess(holder: Element, translation: str, beside: Callable[[], str]) -> str:
    """Says which limit of length it passes, or nothing. `beside` gives the unit's other sentences."""
    stated = {
        name: value
        for one in (*reversed(list(holder.iterancestors())), holder)
        for name, value in one.items()
    }
    unit = stated.get("size-unit", "pixel")
    for name in (*_IN_CHARACTERS, *_IN_BYTES):
        most = stated.get(name, "").rpartition(",")[2].strip()
        if most.isdecimal() and int(most) and (name != "maxwidth" or unit in _COUNTABLE):
            in_bytes, text = name in _IN_BYTES or (name, unit) == ("maxwidth", "byte"), translation + beside()
            if (size := len(text.encode()) if in_bytes else len(text)) > int(most):
                return f"it has {size:,} {'bytes' if in_bytes else 'characters'}, and the limit is {most}"
    return ""
