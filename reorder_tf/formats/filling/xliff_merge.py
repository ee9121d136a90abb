"""Makes a translated XLIFF file follow a newly extracted one, as msgmerge does for PO."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from copy import deepcopy

from lxml import etree

from reorder_tf.errors import InputError
from reorder_tf.formats.catalogues.xliff import XliffFile, add_note, is_current, notes_of, our_notes
from reorder_tf.formats.filling.document import Difference
from reorder_tf.formats.xml_files import Element, children, insert, last_child, name_of, remove
from reorder_tf.text.languages import fit

OLD_SOURCE, OLD_TRANSLATION = "old source: ", "was: "
_OBSOLETE = "{urn:reorder-tf}obsolete"  # XLIFF has no mark for that, but it allows other tools' attributes.
etree.register_namespace("reorder-tf", "urn:reorder-tf")
_NUMBER = re.compile(r"\d+(?:\[\d\])?")  # Some tools number their units, so that ids shift.
_UNITS = "{*}trans-unit", "{*}unit"
_CODES = {"x", "g", "bx", "ex", "ph", "bpt", "ept", "it", "pc", "sc", "ec"}


class XliffMerge:
    """Edits the tree of a translated file. A unit whose source has stayed is not touched."""

    def __init__(self, file: XliffFile) -> None:
        self._file = file
        self._holders: dict[Element, Element] = {}  # For a group or a file of the new tree, ours.
        self._inner: dict[Element, dict[Hashable, Element]] = {}  # Our groups and files, by holder and name.
        self.changes: Counter[Difference] = Counter()
        self.added: set[Element] = set()
        self.lines: dict[Element, int] = {}  # Of each unit, in the new file.

    def follow(self, new: XliffFile) -> None:
        """Adds the new units, replaces those whose source has changed, and marks the rest as obsolete."""
        if new.is_version_2 != self._file.is_version_2:
            raise InputError(f"{new.path} and {self._file.path} are in different versions of XLIFF.")
        units, unmatched = list(new.root.iter(*_UNITS)), dict.fromkeys(self._file.root.iter(*_UNITS))

        def match(key: Callable[[Element], Hashable], wanted: list[Element]) -> dict[Element, Element]:
            candidates: defaultdict[Hashable, deque[Element]] = defaultdict(deque)
            for old in unmatched:
                candidates[old.getparent(), key(old)].append(old)
            queues = ((unit, candidates[self._holder(unit.getparent()), key(unit)]) for unit in wanted)
            pairs = {unit: queue.popleft() for unit, queue in queues if queue}
            for old in pairs.values():
                del unmatched[old]
            return pairs

        same = match(lambda unit: (unit.get("id"), _name(unit), _source(unit)), units)
        same |= match(lambda unit: (_name(unit), _source(unit)), [one for one in units if one not in same])
        changed = match(_lasting_name, [one for one in units if one not in same and _lasting_name(one)])
        languages = [file.languages(part)[1] for file in (new, self._file) for part in file.parts[:1]]
        is_translated = len(languages) == 2 and fit(*languages) is not None
        latest: dict[Element, Element] = {}  # In each holder, the unit that the next new one follows.
        for unit in units:
            holder = self._holder(unit.getparent())
            if unit in same:
                ours = self._keep(same[unit], unit)
            else:
                ours = deepcopy(unit) if is_translated else _without_targets(unit)
                self._add(ours, holder, latest.get(holder), changed.get(unit))
            latest[holder], self.lines[ours] = ours, unit.sourceline
        self._retire(list(unmatched), {unit.get("id") for unit in units})

    def _holder(self, theirs: Element) -> Element:
        """Our `<file>`, `<body>` or `<group>` for one of the new tree. It is made if we have none."""
        if theirs.getparent() is None:
            return self._file.root
        if theirs not in self._holders:
            parent = self._holder(theirs.getparent())
            if parent not in self._inner:
                inner = children(parent, "file", "body", "group")
                self._inner[parent] = {_holder_name(one): one for one in reversed(inner)}
            files = children(parent, "file")
            if len(files) == 1 == len(children(theirs.getparent(), "file")):
                ours = files[0]  # A lone file may have been renamed.
            elif (ours := self._inner[parent].get(_holder_name(theirs))) is None:
                ours = self._inner[parent][_holder_name(theirs)] = parent.makeelement(
                    theirs.tag, theirs.attrib
                )
                ours.text = theirs.text
                insert(parent, ours, last_child(parent))
                self._file.parts += [ours] * (name_of(ours) == "file" and not self._file.is_version_2)
            self._holders[theirs] = ours
        return self._holders[theirs]

    def _keep(self, ours: Element, unit: Element) -> Element:
        if (is_revived := ours.attrib.pop(_OBSOLETE, None)) or ours.get("id") != unit.get("id"):
            self.changes[Difference.NEW if is_revived else Difference.RENUMBERED] += 1
            ours.set("id", unit.get("id", ""))
        return ours

    def _add(self, unit: Element, holder: Element, after: Element | None, old: Element | None) -> None:
        """`old` is the unit that it replaces, whose texts and notes it keeps as notes."""
        self.added.add(unit)
        self.changes[Difference.NEW if old is None else Difference.CHANGED] += 1
        if old is None:
            first = next(holder.iterchildren(*_UNITS, "{*}group"), None)
            if after is None:  # Notes and the like must stand above all units.
                after = last_child(holder) if first is None else first.getprevious()
            insert(holder, unit, after)
            return
        known = {note.text for note in (*notes_of(unit), *our_notes(old))}
        for note in notes_of(old):
            if note.text not in known:
                add_note(unit, note.text or "", note.attrib)
        if (translation := _words(old, "target")).strip():
            add_note(unit, OLD_SOURCE + _words(old, "source"))
            add_note(unit, OLD_TRANSLATION + translation)
        unit.tail = old.tail
        holder.replace(old, unit)

    def _retire(self, units: list[Element], ids: set[str]) -> None:
        """Their translations stay, under an id that is not among those now in use."""
        for unit in units:
            if is_current(unit):
                self.changes[Difference.REMOVED] += 1
                unit.set(_OBSOLETE, "yes")
                if not _words(unit, "target").strip():
                    remove(unit)
            while unit.get("id") in ids:
                unit.set("id", f"{unit.get('id')}-obsolete")
            ids.add(unit.get("id"))


def _name(unit: Element) -> str:
    return unit.get("resname") or unit.get("name") or ""


def _lasting_name(unit: Element) -> str:
    """What tells that a unit with another source is the same one. A mere number does not."""
    return _name(unit) or ("" if _NUMBER.fullmatch(unit.get("id", "")) else unit.get("id", ""))


def _holder_name(holder: Element) -> Hashable:
    if holder.get("restype") == "x-gettext-plurals" and not _lasting_name(holder):
        return holder.findtext("{*}trans-unit/{*}source")
    return name_of(holder), holder.get("original") or _name(holder) or holder.get("id")


def _sides(unit: Element, name: str) -> list[Element]:
    """Its `<source>` or `<target>` elements, of which XLIFF 2 has one in each segment."""
    return [
        one for holder in (unit, *children(unit, "segment", "ignorable")) for one in children(holder, name)
    ]


def _words(unit: Element, name: str) -> str:
    return "".join(text for side in _sides(unit, name) for text in side.itertext())


def _source(unit: Element) -> Hashable:
    """Its words and codes, however a translator's tool has cut it into segments."""
    if unit.get("restype", "").endswith("-domain-header"):  # Its dates change, and it is no text.
        return "header"
    inner = (code for source in _sides(unit, "source") for code in source.iterdescendants())
    return _words(unit, "source"), *((name_of(one), one.get("id")) for one in inner if name_of(one) in _CODES)


def _without_targets(unit: Element) -> Element:
    """A copy. An extracted file may have targets in the source language."""
    copy = deepcopy(unit)
    for target in _sides(copy, "target"):
        remove(target)
    return copy
