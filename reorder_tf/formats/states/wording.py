"""The words in which tools give a translation's state, whatever the format."""

import re
import unicodedata
from functools import lru_cache

UNREVIEWED, WITHDRAWN, MACHINE = "fuzzy or unreviewed", "rejected or deleted", "machine-made"


def any_of(pattern: str) -> re.Pattern[str]:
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
