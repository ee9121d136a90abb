"""What translation tools say of a translation: is it approved, a draft, a machine's, or withdrawn?"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

UNREVIEWED, WITHDRAWN, MACHINE = "fuzzy or unreviewed", "rejected or deleted", "machine-made"

Field = tuple[str, str]  # A name, as `words_of` gives it, and its value.


def any_of(pattern: str) -> re.Pattern[str]:
    """Finds any of the pattern's alternatives as whole words."""
    return re.compile(rf"\b(?:{pattern})\b")


# Each is the value of a status, or the name of a flag.
WITHDRAWN_WORDS = any_of(
    "reject(?:ed)?|declined|disapproved|deleted|removed|vanished|discarded|obsolete|deprecated|superseded|forbidden"
    "|not recommended|do not use|non term|wrong|incorrect|invalid"
)
UNREVIEWED_WORDS = any_of(
    r"fuzzy|draft|new|initial|unfinished|incomplete|outdated|out of date|stale|pending|a?waiting|wip|to ?do"
    r"|suggest(?:ed|ion)|proposed|(?<!post )edited|pre ?translated|changes requested|needs \w+"
    r"|(?:need|in|under|for|to|to be) (?:review|edit|check|work|translat|adapt|rewrit|progress|approv)\w*"
    r"|(?:un|not (?:yet )?)(?:translated|reviewed|verified|confirmed|approved|started|checked|validated)"
)
MACHINE_WORDS = any_of(
    r"[ans]?mt|machine(?: translat\w+| generated| made|$)|auto(?:matic(?:ally)?)? ?(?:translat\w+|generated)"
    r"|^(?:auto|automatic|llm)$|ai (?:translat\w+|generated)|deep ?l|google translate|microsoft translator"
    r"|(?:chat ?)?gpt\d*"
)
REVIEWED_WORDS = any_of(
    "approved|reviewed|verified|confirmed|validated|accepted|proofread|signed off|final|post ?edited"
)
FINISHED_WORDS = any_of("translated|finished|done|ok|completed?|current|published|preferred|admitted|locked")

# The names of fields.
_STATUS = any_of(
    "(?:(?:review|translation|approval|segment|target|term|workflow) )?(?:status|state)|flags"
    "|state qualifier|confirmation(?: level)?|term info"
)
_ORIGIN = any_of(
    "(?:translation )?(?:origin|method|provider)|match type|translator|author|(?:translated|modified) by"
)
CONTEXT = any_of("context|msgctxt|resname|id context|context seg key")
_NO_FLAGS = {"new", "edited", "edited at", "edited on"}  # They tell of a row's history.
_NEEDS_EDITING = {"10", "11", "12"}  # Weblate's numbers for a `state`.
# Spreadsheets write TRUE and FALSE in their own language.
_YES = re.compile(r"true|yes|[1txy]|1 0|wahr|ja|vrai|oui|verdadero|verdadeiro|vero|waar|s[ií]|истина")
_NO = re.compile(r"false|no|[0fn]|0 0|falsch|nein|faux|non|falso|onwaar|ложь")
_DATE = re.compile(r"\d{4} \d\d \d\d.*|\d{10,}")


@lru_cache(4096)
def words_of(text: str) -> str:
    """`x-ConfirmationLevel`, `Att::Status` and `is_fuzzy` give `confirmation level`, `status` and `fuzzy`."""
    # Trados adds a field's type to its name.
    text = re.sub(r"^\w+::|:(?:Single|Multiple)\w+$", "", unicodedata.normalize("NFKC", text[:100]))
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))).lower()
    return re.sub("^(?:x|is) ", "", words)


def reason_in(words: str) -> str | None:
    """The gravest reason against a translation that they name."""
    reasons = {WITHDRAWN: WITHDRAWN_WORDS, UNREVIEWED: UNREVIEWED_WORDS, MACHINE: MACHINE_WORDS}
    return next((reason for reason, pattern in reasons.items() if pattern.search(words)), None)


def tells_state(name: str) -> bool:
    """Whether a field of this name can speak for or against a translation."""
    kinds = _STATUS, _ORIGIN, WITHDRAWN_WORDS, UNREVIEWED_WORDS, MACHINE_WORDS, REVIEWED_WORDS
    return name not in _NO_FLAGS and any(kind.fullmatch(re.sub(" (?:at|on)$", "", name)) for kind in kinds)


def suits(name: str, value: str) -> bool:
    """A status may be anything, but a flag is set or not: a column called `MT` or `Draft` may hold text."""
    said = words_of(value)
    return bool(
        _STATUS.fullmatch(name) or _ORIGIN.fullmatch(name) or _NO.fullmatch(said) or _is_set(name, said)
    )


def is_approval(name: str, value: str) -> bool:
    """Whether this is a status that we know to be good."""
    said = words_of(value)
    is_good = _STATUS.fullmatch(name) and (REVIEWED_WORDS.search(said) or FINISHED_WORDS.search(said))
    return bool(is_good) and not _objection(name, value)


def why_unapproved(fields: Iterable[Field]) -> str | None:
    """The reason to keep a pair out of training and the memory, if its fields give one."""
    fields = list(fields)
    found = {_objection(*field) for field in fields}
    if MACHINE in found and any(_shows_review(*field) for field in fields):
        found.remove(MACHINE)  # A person has taken it over.
    return next((reason for reason in (WITHDRAWN, UNREVIEWED, MACHINE) if reason in found), None)


@lru_cache(4096)
def _objection(name: str, value: str) -> str | None:
    said = words_of(value)
    if _ORIGIN.fullmatch(name):
        is_account = re.search(r"[\\@]", value)
        return (
            MACHINE
            if MACHINE_WORDS.search(said) and not (is_account or REVIEWED_WORDS.search(said))
            else None
        )
    if _STATUS.fullmatch(name):
        return UNREVIEWED if name == "state" and said in _NEEDS_EDITING else reason_in(said)
    if REVIEWED_WORDS.fullmatch(name):
        return UNREVIEWED if _NO.fullmatch(said) and "post" not in name else None
    return reason_in(name) if tells_state(name) and _is_set(name, said) else None


def _is_set(name: str, said: str) -> bool:
    return bool(_YES.fullmatch(said) or _DATE.fullmatch(said) or said == name)


def _shows_review(name: str, value: str) -> bool:
    said = words_of(value)
    if name == "confirmation level":  # In Trados, a translator has confirmed what is `Translated`.
        return is_approval(name, value)
    if _STATUS.fullmatch(name):
        return bool(REVIEWED_WORDS.search(said))
    return bool(REVIEWED_WORDS.fullmatch(name)) and _is_set(name, said)
