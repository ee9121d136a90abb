"""What XLIFF, and the tools that extend it, say of a translation: is it new, unreviewed or locked?

A segment `is_new` if nobody has worked on it, so that a target which repeats the source is no translation.
It `needs_review` if it is a draft, a machine's, or rejected. `mark` records that it has been filled.
"""

import re
from typing import NamedTuple

from reorder_tf.formats.states import WITHDRAWN, reason_in, words_of
from reorder_tf.formats.xml_files import Element, child, children

_SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_TRADOS_CONFIRMED = {"Translated", "ApprovedTranslation", "ApprovedSignOff"}
_MEMOQ_STATUS = "{MQXliff}status"
_PHRASE = "{http://www.memsource.com/mxlf/2.0}"
_PHRASE_CONFIRMED = f"{_PHRASE}confirmed"
_NEEDS_REVIEW = "reorder-tf:needs-review"


class Xliff1:
    """A unit has one state, however many sentences it holds."""

    def __init__(self, unit: Element) -> None:
        self._unit = unit

    @property
    def is_new(self) -> bool:
        return self._stated("state") in ("new", "needs-translation")

    @property
    def needs_review(self) -> bool:
        approved, state = self._unit.get("approved"), self._stated("state")
        is_final = approved == "yes" or state in ("final", "signed-off")
        return approved == "no" or _objects(f"{state} {self._stated('state-qualifier')}", is_final)

    def mark(self, needs_review: bool) -> None:
        (target, *_) = children(self._unit, "target")
        if needs_review:
            target.attrib.update({"state": "needs-review-translation", "state-qualifier": "mt-suggestion"})
        elif self.is_new or not self._stated("state"):
            target.set("state", "translated")
        if needs_review and self._unit.get("approved"):
            self._unit.set("approved", "no")

    def _stated(self, name: str) -> str:
        target = child(self._unit, "target")
        return "" if target is None else target.get(name, "")


class Xliff2:
    """`initial` is also the default, but many tools that state nothing mean nothing by it."""

    def __init__(self, segment: Element) -> None:
        self._segment = segment

    @property
    def is_new(self) -> bool:
        return self._segment.get("state") == "initial" and self._segment.get("subState") != _NEEDS_REVIEW

    @property
    def needs_review(self) -> bool:
        state, detail = self._segment.get("state"), self._segment.get("subState", "")
        is_final = state in ("reviewed", "final") or detail == _NEEDS_REVIEW  # Not all tools clear ours.
        return state == "initial" or _objects(detail, is_final)

    def mark(self, needs_review: bool) -> None:
        self._segment.attrib.pop("subState", None)
        self._segment.set("state", "initial" if needs_review else "translated")
        if needs_review:
            self._segment.set("subState", _NEEDS_REVIEW)


class ToolState(NamedTuple):
    """That of Trados, memoQ or Phrase, which heed none of XLIFF's own, and the attributes that set it."""

    elements: list[Element]
    is_new: bool
    needs_review: bool
    as_draft: dict[str, str]
    as_confirmed: dict[str, str]

    def mark(self, needs_review: bool) -> None:
        for element in self.elements:
            element.attrib.update(self.as_draft if needs_review else self.as_confirmed)


State = Xliff1 | Xliff2 | ToolState


def tool_state(unit: Element, sentence: str | None) -> ToolState | None:
    """None if no such tool has written the unit. `sentence` is a `mid`."""
    if definitions := _definitions(unit, sentence):
        levels = {one.get("conf") for one in definitions}
        marks = {"conf": "Draft", "origin": "mt"}, {"conf": "Translated", "origin": "tm"}
        return ToolState(definitions, not any(levels), not levels <= _TRADOS_CONFIRMED, *marks)
    if status := unit.get(_MEMOQ_STATUS):
        marks = {_MEMOQ_STATUS: "PreTranslated"}, {_MEMOQ_STATUS: "ManuallyConfirmed"}
        return ToolState([unit], status == "NotStarted", not re.search("Confirmed|Proofread", status), *marks)
    if step := unit.get(_PHRASE_CONFIRMED):  # The step of the workflow at which it was confirmed.
        needs_review, origin = step in ("0", "false"), unit.get(f"{_PHRASE}trans-origin", "null")
        current_step = unit.getroottree().getroot().get(f"{_PHRASE}level", "1")
        marks = {_PHRASE_CONFIRMED: "0"}, {_PHRASE_CONFIRMED: current_step}
        return ToolState([unit], needs_review and origin == "null", needs_review, *marks)
    return None


def is_locked(holder: Element, sentence: str | None) -> bool:
    """Tools agree on the attribute's name, each in its own namespace."""
    return any(
        name.rpartition("}")[2] == "locked" and value.lower() in ("true", "yes", "1", "locked")
        for element in (holder, *holder.iterancestors("{*}unit", "{*}group"), *_definitions(holder, sentence))
        for name, value in element.attrib.items()
    )


def _objects(said: str, is_final: bool) -> bool:
    """A review outweighs all but a rejection."""
    reason = reason_in(words_of(said))
    return reason == WITHDRAWN if is_final else reason is not None


def _definitions(unit: Element, sentence: str | None) -> list[Element]:
    """Trados's for that sentence, or for all. One that was split has an id such as `3 a`."""
    wanted = sentence and sentence.replace("_x0020_", " ")
    return [one for one in unit.iterfind(f"{_SDL}seg-defs/{_SDL}seg") if wanted in (None, one.get("id"))]
