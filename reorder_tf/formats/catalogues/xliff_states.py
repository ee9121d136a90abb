"""What XLIFF, and the tools that extend it, say of a translation: is it new, unreviewed or locked?"""

import re
from typing import Protocol

from reorder_tf.formats.states import WITHDRAWN, reason_in, words_of
from reorder_tf.formats.xml_files import Element, child, children

_SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_MEMOQ_STATUS = "{MQXliff}status"
_PHRASE = "{http://www.memsource.com/mxlf/2.0}"
_NEEDS_REVIEW = "reorder-tf:needs-review"


class State(Protocol):
    """One tool's record of a segment."""

    @property
    def is_new(self) -> bool:
        """Nobody has worked on it, so a target that repeats the source is no translation."""

    @property
    def needs_review(self) -> bool:
        """It is a draft, a machine's, or rejected."""

    def mark(self, needs_review: bool) -> None:
        """Records that it has been filled."""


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


class _Trados:
    def __init__(self, definitions: list[Element]) -> None:
        self._definitions = definitions

    @property
    def is_new(self) -> bool:
        return not any(one.get("conf") for one in self._definitions)

    @property
    def needs_review(self) -> bool:
        confirmed = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
        return any(one.get("conf") not in confirmed for one in self._definitions)

    def mark(self, needs_review: bool) -> None:
        for one in self._definitions:
            one.attrib.update(
                {"conf": "Draft", "origin": "mt"} if needs_review else {"conf": "Translated", "origin": "tm"}
            )


class _MemoQ:
    def __init__(self, unit: Element) -> None:
        self._unit = unit

    @property
    def is_new(self) -> bool:
        return self._unit.get(_MEMOQ_STATUS) == "NotStarted"

    @property
    def needs_review(self) -> bool:
        return not re.search("Confirmed|Proofread", self._unit.get(_MEMOQ_STATUS))

    def mark(self, needs_review: bool) -> None:
        self._unit.set(_MEMOQ_STATUS, "PreTranslated" if needs_review else "ManuallyConfirmed")


class _Phrase:
    """`confirmed` is the step of the workflow at which that was done."""

    def __init__(self, unit: Element) -> None:
        self._unit = unit

    @property
    def is_new(self) -> bool:
        return self.needs_review and self._unit.get(f"{_PHRASE}trans-origin", "null") == "null"

    @property
    def needs_review(self) -> bool:
        return self._unit.get(f"{_PHRASE}confirmed") in ("0", "false")

    def mark(self, needs_review: bool) -> None:
        step = self._unit.getroottree().getroot().get(f"{_PHRASE}level", "1")
        self._unit.set(f"{_PHRASE}confirmed", "0" if needs_review else step)


def tool_state(unit: Element, sentence: str | None) -> State | None:
    """That of Trados, memoQ or Phrase, which heed none of XLIFF's own. `sentence` is a `mid`."""
    if definitions := _definitions(unit, sentence):
        return _Trados(definitions)
    if unit.get(_MEMOQ_STATUS):
        return _MemoQ(unit)
    return _Phrase(unit) if unit.get(f"{_PHRASE}confirmed") else None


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
