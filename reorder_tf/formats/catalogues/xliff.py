"""XLIFF 1.2 and 2, kept as a tree so that an edit touches nothing else."""

from collections import deque
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path

from lxml import etree

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.entries import Entry
from reorder_tf.formats.catalogues.inline import CodedText
from reorder_tf.formats.xml_files import XML, Element, child, children, name_of, read_elements

_NEEDS_REVIEW = "reorder-tf:needs-review"


class Segment:
    """A source and the place of its translation. `holder` is the element that holds both."""

    def __init__(self, holder: Element, source: Element, data: dict[str, str] | None = None) -> None:
        self._holder, self._source, self._data = holder, source, data
        self.line: int = source.sourceline or 0
        self.source = CodedText(source, data)

    @property
    def translation(self) -> str:
        """Empty if there is none."""
        target = self._target()
        return "" if target is None else CodedText(target, self._data, self.source).text

    @property
    def needs_review(self) -> bool:
        """Whether the file says that the translation is not finished."""
        raise NotImplementedError

    @property
    def is_untranslated(self) -> bool:
        """Some tools copy the source into a target that they call new."""
        translation = self.translation
        return not translation.strip() or (self._is_new() and translation == self.source.text)

    def translate(self, translations: list[str], needs_review: bool) -> None:
        """Raises ValueError, and changes nothing, if the one translation cannot be written."""
        draft = self._source.makeelement(self._source.tag)
        self.source.write(translations[0], draft)
        target = self._target()
        target = self._new_target() if target is None else target
        target.text, target[:] = draft.text, list(draft)
        self._mark(needs_review)

    def _target(self) -> Element | None:
        return child(self._holder, "target")

    def _new_target(self) -> Element:
        above = children(self._holder, "source", "seg-source")[-1]
        target = etree.SubElement(self._holder, above.tag.removesuffix(name_of(above)) + "target")
        if space := above.get(f"{XML}space"):
            target.set(f"{XML}space", space)
        before = above.getprevious()
        indent, tail = self._holder.text if before is None else before.tail, above.tail
        above.addnext(target)
        above.tail, target.tail = None if (indent or "").strip() else indent, tail
        return target

    def _is_new(self) -> bool:
        raise NotImplementedError

    def _mark(self, needs_review: bool) -> None:
        raise NotImplementedError


class _Segment1(Segment):
    @property
    def needs_review(self) -> bool:
        approved, state = self._holder.get("approved"), self._stated("state")
        if state:
            return approved != "yes" and (state == "new" or state.startswith("needs-"))
        is_suggestion = self._stated("state-qualifier") in ("fuzzy-match", "mt-suggestion", "leveraged-mt")
        return approved == "no" or (approved != "yes" and is_suggestion)

    def _stated(self, name: str) -> str:
        target = child(self._holder, "target")
        return "" if target is None else target.get(name, "")

    def _is_new(self) -> bool:
        return self._stated("state") in ("new", "needs-translation")

    def _mark(self, needs_review: bool) -> None:
        (target, *_) = children(self._holder, "target")
        if needs_review:
            target.attrib.update({"state": "needs-review-translation", "state-qualifier": "mt-suggestion"})
            if self._holder.get("approved"):
                self._holder.set("approved", "no")
        elif self._is_new() or not self._stated("state"):
            target.set("state", "translated")


class _MarkedSegment1(_Segment1):
    """A sentence that `<seg-source>` marks. The target has the same marks, and one state for all."""

    def _target(self) -> Element | None:
        target = child(self._holder, "target")
        marks = [] if target is None else _sentence_marks(target)
        return next((mark for mark in marks if mark.get("mid") == self._source.get("mid")), None)

    def _new_target(self) -> Element:
        if (target := child(self._holder, "target")) is None:
            target = super()._new_target()
        frame = deepcopy(children(self._holder, "seg-source")[0])
        for mark in _sentence_marks(frame):
            mark.text, mark[:] = None, []
        target.text, target[:] = frame.text, list(frame)
        return self._target()


class _Segment2(Segment):
    @property
    def needs_review(self) -> bool:
        # `initial` is also the default, but many tools that state nothing mean nothing by it.
        return self._holder.get("state") == "initial"

    def _is_new(self) -> bool:
        return self.needs_review and self._holder.get("subState") != _NEEDS_REVIEW

    def _mark(self, needs_review: bool) -> None:
        self._holder.attrib.pop("subState", None)
        self._holder.set("state", "initial" if needs_review else "translated")
        if needs_review:
            self._holder.set("subState", _NEEDS_REVIEW)


class XliffFile:
    """Raises InputError, with the line, for a damaged file. The file states its own encoding."""

    def __init__(self, path: Path, encoding: str = "") -> None:
        self.path = path
        (self._root,) = deque(read_elements(path, "xliff"), 1)
        version = self._root.get("version") or self._root.tag.partition("document:")[2][:3]
        if version[:2] not in ("1.", "2."):
            raise InputError(
                f"{path}, line {self._root.sourceline}: its XLIFF version is {version or 'not stated'}. "
                "We read 1.2 and 2."
            )
        self.is_version_2 = version.startswith("2")
        self._attributes = (
            ("srcLang", "trgLang") if self.is_version_2 else ("source-language", "target-language")
        )
        # The elements that state the languages of what they hold.
        self.parts: list[Element] = [self._root] if self.is_version_2 else children(self._root, "file")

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
            own = inner.get("translate", translate)
            if not name_of(inner).endswith("unit"):
                yield from self.segments(inner, own)
            elif own != "no":
                yield from self._segments_2(inner) if self.is_version_2 else self._segments_1(inner)

    def saved(self) -> bytes:
        """The file with its edits, in UTF-8."""
        body = etree.tostring(self._root.getroottree(), encoding="unicode")
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'.encode()

    def _segments_1(self, unit: Element) -> list[Segment]:
        whole = _Segment1(unit, self._source_of(unit))
        marks = [mark for part in children(unit, "seg-source") for mark in _sentence_marks(part)]
        marked = {mark.get("mid") for target in children(unit, "target") for mark in _sentence_marks(target)}
        if marks and (not whole.translation.strip() or marked == {mark.get("mid") for mark in marks}):
            return [_MarkedSegment1(unit, mark) for mark in marks]
        return [whole]

    def _segments_2(self, unit: Element) -> list[Segment]:
        data = {
            one.get("id"): "".join(one.itertext())
            for original in children(unit, "originalData")
            for one in children(original, "data")
        }
        return [_Segment2(segment, self._source_of(segment), data) for segment in children(unit, "segment")]

    def _source_of(self, holder: Element) -> Element:
        if (source := child(holder, "source")) is None:
            raise InputError(
                f"{self.path}, line {holder.sourceline}: this <{name_of(holder)}> has no <source>. Mend it."
            )
        return source


def xliff_entries(path: Path, encoding: str) -> Iterator[Entry]:
    file = XliffFile(path)
    for part in file.parts:
        for one in file.segments(part):
            yield Entry(one.line, file.languages(part), one.source.text, one.translation, one.needs_review)


def _sentence_marks(element: Element) -> list[Element]:
    return [mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg"]
