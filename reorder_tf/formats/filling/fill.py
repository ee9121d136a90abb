"""Translates the gaps of a file, checks each translation, and accounts for all of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from reorder_tf.formats.filling.document import LEFT_BECAUSE, Document, Gap, Outcome, Saved
from reorder_tf.formats.filling.registry import require_format
from reorder_tf.formats.messages.conventions import is_date_pattern
from reorder_tf.formats.messages.search import Answer, Search, search_all, search_messages, with_edges_of
from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.formats.resources.drafts import APPROVED, DRAFT, UNTRANSLATED, Draft
from reorder_tf.limits import OK

_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


@dataclass
class Report:
    """What became of a file's texts. Each comes with its line in the input, which is 0 for the whole file."""

    approved: int = 0
    left: int = 0
    drafts: list[tuple[int, str]] = field(default_factory=list)
    kept: Counter[str] = field(default_factory=Counter)  # By the name of the rule that kept them.
    warnings: list[tuple[int, str]] = field(default_factory=list)
    beside: list[Draft] = field(default_factory=list)  # The drafts of a format that has no mark for them.

    def warn(self, words: str) -> None:
        """Adds a warning about the whole file."""
        self.warnings.append((0, words))

    def summary(self) -> str:
        """The counts, in words."""
        rules = ", ".join(f"{rule} ({count:,})" for rule, count in self.kept.most_common() if count)
        return (
            f"{self.approved:,} filled from the memory, {len(self.drafts):,} filled and marked for review, "
            f"{self.left:,} left untranslated.{f' Kept as they are: {rules}.' * bool(rules)}"
        )


def fill(
    path: Path, search: Search, languages: Sequence[str], encoding: str = "utf-8"
) -> tuple[bytes, Report]:
    """The translated file, and a report. It writes and prints nothing."""
    return fill_documents([require_format(path).open(path, encoding)], search, languages)[0]


def fill_documents(
    documents: Sequence[Document], search: Search, languages: Sequence[str]
) -> list[tuple[bytes, Report]]:
    """As `fill`, for documents that have been read. One search serves them all."""
    reports = [Report() for _ in documents]
    gaps = [list(one.gaps(languages, report.warn)) for one, report in zip(documents, reports, strict=True)]
    outcomes = iter(translate_gaps([gap for some in gaps for gap in some], search, languages[1]))
    contents = []
    for document, some, report in zip(documents, gaps, reports, strict=True):
        account(saved := document.saved(), some, list(islice(outcomes, len(some))), report)
        contents.append(saved.content)
    return list(zip(contents, reports, strict=True))


def translate_gaps(gaps: Sequence[Gap], search: Search, language: str) -> list[Outcome]:
    """Fills each gap for which the model gives a sound translation. `language` is the target."""
    outcomes = []
    for gap, answers in zip(gaps, _answers(gaps, search, language), strict=True):
        try:
            outcomes.append(_fill(gap, answers))
        except ValueError as error:
            outcomes.append(_left_because(error))
        if gap.note:
            gap.note(outcomes[-1])
    return outcomes


def _left_because(reason: object) -> Outcome:
    """The outcome of a gap that keeps its source."""
    return Outcome(UNTRANSLATED, warnings=[f"{LEFT_BECAUSE} {reason}"])


def account(saved: Saved, gaps: Sequence[Gap], outcomes: Sequence[Outcome], report: Report) -> None:
    """Enters in the report what the saved file really holds."""
    report.beside += saved.drafts
    for place, (gap, outcome) in enumerate(zip(gaps, outcomes, strict=True)):
        if place in saved.failed:
            outcome = _left_because(saved.failed[place])
        target = (outcome.translations or gap.sources)[-1]
        if outcome.status == DRAFT:
            report.drafts.append((gap.line, target))
        report.approved += outcome.status == APPROVED
        report.left += outcome.status == UNTRANSLATED
        if warnings := "; ".join(outcome.warnings):
            report.warnings.append((gap.line, f"{warnings}."))
        if outcome.status != APPROVED and not gap.note:
            report.beside.append(Draft(gap.context, gap.sources[-1], target, outcome.status, warnings))
    report.left += len(saved.left)
    report.warnings += [(line, f"{LEFT_BECAUSE} {reason}.") for line, reason in saved.left]
    report.kept.update(saved.kept)


def _answers(gaps: Sequence[Gap], search: Search, language: str) -> list[list[Answer]]:
    prose, messages = (
        [(source, gap.context) for gap in gaps if gap.is_message == kind for source in gap.sources]
        for kind in (False, True)
    )
    texts, contexts = [text for text, _ in messages], [context for _, context in messages]
    of_messages = search_messages(search, texts, language, contexts=contexts, in_catalogue=True)
    found = search_all(search, prose), dict(zip(messages, of_messages, strict=True))
    return [[found[gap.is_message][source, gap.context] for source in gap.sources] for gap in gaps]


def _fill(gap: Gap, answers: list[Answer]) -> Outcome:
    """Raises ValueError, with the reason, if the gap has to stay as it is."""
    if gap.is_key and not all(map(_is_approved, answers)):
        raise ValueError("its source is a key")
    doubts: list[str] = []
    if gap.is_message:
        answers = list(map(_unless_date_pattern, gap.sources, answers))
    translations = list(map(_checked, gap.sources, answers))
    if gap.revise:
        translations = gap.revise(translations, doubts.append)
    approved = [answer["translation"] for answer in answers if _is_approved(answer)]
    needs_review = gap.always_marked or bool(doubts) or translations != approved
    gap.fill(translations, needs_review)
    warnings = dict.fromkeys(filter(None, [*(answer.get("warnings") for answer in answers), *doubts]))
    confidence = min((answer["confidence"] for answer in answers if "confidence" in answer), default=None)
    previous = answers[0].get("previous", "")
    return Outcome(DRAFT if needs_review else APPROVED, translations, list(warnings), confidence, previous)


def _is_approved(answer: Answer) -> bool:
    return answer.get("origin") == "memory"


def _unless_date_pattern(source: str, answer: Answer) -> Answer:
    """A network would take the letters of a pattern for words, and turn minutes into months."""
    if _is_approved(answer) or not is_date_pattern(source):
        return answer
    return {"status": OK, "translation": source, "warnings": "a date pattern, which is copied as it is"}


def _checked(source: str, answer: Answer) -> str:
    if answer["status"] != OK:
        raise ValueError(f"the model refused it: {answer['status']}")
    translation = answer["translation"]
    if not translation.strip() or set(_CONTROL.findall(translation)) - set(source):
        raise ValueError("the model's answer is blank or holds a control character")
    if _is_approved(answer):
        return translation
    # Each part of a message has been checked, and the whole may have more branches than its source.
    if "parts" not in answer and not same_placeholders(source, translation):
        raise ValueError(f"its placeholders or tags are not those of {translation!r}")
    return with_edges_of(source, translation)
