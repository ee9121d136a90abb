"""XLIFF 1.2 and 2, kept as a tree so that an edit touches nothing else."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path

from lxml import etree

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry, is_stub
from reorder_tf.formats.catalogues.inline import CodedText
from reorder_tf.formats.catalogues.xliff_states import State, Xliff1, Xliff2, is_locked, tool_state
from reorder_tf.formats.xml_files import (
    XML,
    Element,
    child,
    children,
    insert,
    last_child,
    name_of,
    read_root,
    remove,
)

# Where gettext's tools and Angular put a context.
_CONTEXTS = (
    "{*}context-group/{*}context[@context-type='x-gettext-msgctxt']",
    "{*}note[@from='meaning']",
    "{*}notes/{*}note[@category='meaning']",
)
_AUTHOR = "reorder-tf"
_QT_CLASS = "x-trolltech-linguist-context"
# In a unit's id: Xcode's two ways, and that of gettext's tools and Qt.
_PLURAL_FORM = re.compile(r"(?:plural\.|/)(?:zero|one|two|few|many|other)\b(?=:dict|\.|$)|\[\d\]$")


class Segment:
    """A source and the place of its translation. `holder` is the element that holds both."""

    def __init__(self, holder: Element, source: Element, data: dict[str, str] | None = None) -> None:
        self.holder, self._source, self._data = holder, source, data
        self.line: int = source.sourceline or 0
        self.source = CodedText(source, data)
        self.is_in_protected_range = False
        self.unit = holder.getparent() if name_of(holder) == "segment" else holder
        self._sentence: str | None = source.get("mid")
        standard: State = Xliff1(holder) if self.unit is holder else Xliff2(holder)
        self._states = [*filter(None, [tool_state(holder, self._sentence)]), standard]  # The first is heeded.

    @property
    def translation(self) -> str:
        """Empty if there is none."""
        target = self._target()
        return "" if target is None else CodedText(target, self._data, self.source).text

    @property
    def context(self) -> str:
        """Empty if there is none. Symfony's name for a unit without a key is its source.

        A plural's forms may share their source, so each is a context of its own.
        """
        groups = (one for one in self.unit.iterancestors() if one.get("restype") == _QT_CLASS)
        names = self.unit.get("resname"), self.unit.get("name"), *map(self.unit.findtext, _CONTEXTS)
        name = next((name for name in names if name and name != self.source.text), "")
        forms = _PLURAL_FORM.findall(self.unit.get("id", ""))
        return " ".join(filter(None, [*(group.get("resname") for group in groups), name, *forms]))

    @property
    def needs_review(self) -> bool:
        """Whether the file says that the translation is not finished."""
        return self._states[0].needs_review

    @property
    def is_untranslated(self) -> bool:
        """Some tools copy the source into a target that they call new."""
        source, translation = self.source.text, self.translation
        is_copy = self._states[0].is_new and translation == source
        return not translation.strip() or is_copy or is_stub(source, translation)

    @property
    def is_locked(self) -> bool:
        """It is to be left as it is."""
        return is_locked(self.holder, self._sentence) or self._source.get("translate") == "no"

    @property
    def shares_a_draft(self) -> bool:
        """Whether its one state is also that of a sentence which is not finished."""
        return bool(self._sentence and len(self._states) == 1 and self.needs_review and self.beside().strip())

    def beside(self) -> str:
        """The text of the other translations in its unit."""
        ours = self._target()
        targets = self.unit.findall("{*}segment/{*}target") or _sentence_marks(child(self.unit, "target"))
        return "".join(text for target in targets if target is not ours for text in target.itertext())

    def translate(self, translation: str, needs_review: bool, may_repeat: bool = False) -> None:
        """Raises ValueError, and changes nothing, if the translation cannot be written."""
        if self.is_in_protected_range:
            raise ValueError("a range that is not to be translated runs across its end, or across a code")
        draft = self._source.makeelement(self._source.tag)
        self.source.write(translation, draft, may_repeat)
        target = self._target()
        target = self._new_target() if target is None else target
        target.text, target[:] = draft.text, list(draft)
        for state in self._states:
            state.mark(needs_review)

    def _target(self) -> Element | None:
        return child(self.holder, "target")

    def _new_target(self) -> Element:
        above = children(self.holder, "source", "seg-source")[-1]
        target = etree.SubElement(self.holder, above.tag.removesuffix(name_of(above)) + "target")
        if space := above.get(f"{XML}space"):
            target.set(f"{XML}space", space)
        before = above.getprevious()
        indent, tail = self.holder.text if before is None else before.tail, above.tail
        above.addnext(target)
        above.tail, target.tail = None if (indent or "").strip() else indent, tail
        return target


class _Sentence(Segment):
    """One that `<seg-source>` marks. The target has the same marks."""

    def _target(self) -> Element | None:
        marks = _sentence_marks(child(self.holder, "target"))
        return next((mark for mark in marks if mark.get("mid") == self._sentence), None)

    def _new_target(self) -> Element:
        if (target := child(self.holder, "target")) is None:
            target = super()._new_target()
        frame = deepcopy(children(self.holder, "seg-source")[0])
        for mark in _sentence_marks(frame):
            mark.text, mark[:] = None, []
        target.text, target[:] = frame.text, list(frame)
        return self._target()


class XliffFile:
    """Raises InputError, with the line, for a damaged file. `content` is read in place of the file."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        self.path, self.root = path, read_root(path, "xliff", content=content)
        version = self.root.get("version") or self.root.tag.partition("document:")[2][:3]
        if version[:2] not in ("1.", "2."):
            raise InputError(
                f"{path}, line {self.root.sourceline}: its XLIFF version is {version or 'not stated'}. "
                "We read 1.2 and 2."
            )
        self.is_version_2 = version.startswith("2")
        self._attributes = (
            ("srcLang", "trgLang") if self.is_version_2 else ("source-language", "target-language")
        )
        # The elements that state the languages of what they hold.
        self.parts: list[Element] = [self.root] if self.is_version_2 else children(self.root, "file")

    def languages(self, part: Element) -> tuple[str, str]:
        """Empty where the file does not tell."""
        return part.get(self._attributes[0], ""), part.get(self._attributes[1], "")

    def set_target_language(self, part: Element, language: str) -> None:
        """Also on the targets that repeat the old one."""
        for target in part.iter("{*}target"):
            if target.get(f"{XML}lang") and name_of(target.getparent()) in ("trans-unit", "segment"):
                target.set(f"{XML}lang", language)
        part.set(self._attributes[1], language)

    def segments(self, element: Element, translate: str = "yes") -> Iterator[Segment]:
        """All below `element` that are meant to be translated. Suggested matches are not among them."""
        for inner in children(element, "file", "body", "group", "trans-unit", "unit"):
            wanted = inner.get("translate", translate)
            if not name_of(inner).endswith("unit"):
                yield from self.segments(inner, wanted)
            elif wanted != "no" and is_current(inner):
                yield from self._segments_2(inner) if self.is_version_2 else self._segments_1(inner)

    def entries(self) -> Iterator[Entry]:
        """One for each segment."""
        for part in self.parts:
            for one in self.segments(part):
                sides = one.source.text, one.translation
                yield Entry(one.line, self.languages(part), *sides, one.needs_review, one.context)

    def _segments_1(self, unit: Element) -> list[Segment]:
        whole = Segment(unit, self._source_of(unit))
        marks = _sentence_marks(child(unit, "seg-source"))
        marked = {mark.get("mid") for mark in _sentence_marks(child(unit, "target"))}
        if marks and (not whole.translation.strip() or marked == {mark.get("mid") for mark in marks}):
            return [_Sentence(unit, mark) for mark in marks]
        return [whole]

    def _segments_2(self, unit: Element) -> list[Segment]:
        data = {
            one.get("id"): "".join(one.itertext())
            for original in children(unit, "originalData")
            for one in children(original, "data")
        }
        segments, ranges = [], set[str]()  # Those that are protected, and open.
        for holder in children(unit, "segment", "ignorable"):
            segment = Segment(holder, self._source_of(holder), data)
            segment.is_in_protected_range = bool(ranges or segment.source.open_ranges)
            ranges |= segment.source.open_ranges
            ranges -= {end.get("startRef") for end in holder.iterfind("{*}source//{*}em")}
            segments += [segment] * (name_of(holder) == "segment")
        return segments

    def _source_of(self, holder: Element) -> Element:
        if (source := child(holder, "source")) is None:
            raise InputError(
                f"{self.path}, line {holder.sourceline}: this <{name_of(holder)}> has no <source>. Mend it."
            )
        return source


def xliff_entries(path: Path, encoding: str) -> Iterator[Entry]:
    """One for each segment. The file states its own encoding."""
    return XliffFile(path).entries()


def notes_of(unit: Element) -> list[Element]:
    """The `<note>` elements of a unit, in either version."""
    return [note for holder in (unit, *children(unit, "notes")) for note in children(holder, "note")]


def our_notes(unit: Element) -> list[Element]:
    """Those that `add_note` wrote."""
    return [note for note in notes_of(unit) if _AUTHOR in (note.get("from"), note.get("category"))]


def add_note(unit: Element, text: str, attributes: Mapping[str, str] | None = None) -> None:
    """Adds a note where the schema allows one. Without other `attributes`, it is marked as ours."""
    prefix = unit.tag.removesuffix(name_of(unit))
    if name_of(unit) == "trans-unit":
        holder, after = unit, children(unit, "source", "seg-source", "target", "note")[-1]
    elif (holder := child(unit, "notes")) is not None:
        after = last_child(holder)
    else:
        holder, after = unit.makeelement(f"{prefix}notes"), None
        insert(unit, holder, children(unit, "originalData", "segment", "ignorable")[0].getprevious())
    ours = {"from" if holder is unit else "category": _AUTHOR}
    note = unit.makeelement(f"{prefix}note", ours if attributes is None else attributes)
    note.text = re.sub("[\0-\x08\x0b\x0c\x0e-\x1f]", " ", text)  # XML cannot hold those.
    insert(holder, note, after)


def remove_note(note: Element) -> None:
    """XLIFF 2 allows no empty `<notes>`, so the last note takes that along."""
    holder = note.getparent()
    remove(holder if name_of(holder) == "notes" and len(holder) == 1 else note)


def is_current(unit: Element) -> bool:
    """Neither gettext's header, nor an entry that is kept only for its history."""
    is_obsolete = any(name.endswith("obsolete") and value in ("yes", "true") for name, value in unit.items())
    return not (is_obsolete or unit.get("restype", "").endswith(("-domain-header", "-obsolete")))


def _sentence_marks(element: Element | None) -> list[Element]:
    return [] if element is None else element.findall(".//{*}mrk[@mtype='seg']")
