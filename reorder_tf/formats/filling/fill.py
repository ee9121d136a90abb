"""Fills what a file leaves untranslated."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reorder_tf.errors import InputError
from reorder_tf.formats.filling.document import Document, Gap
from reorder_tf.formats.filling.prose import ProseDocument
from reorder_tf.formats.filling.registry import FORMATS, format_of
from reorder_tf.formats.filling.resources import ResourceDocument
from reorder_tf.formats.messages.search import Answer, Search, search_all, search_messages, with_edges_of
from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.formats.resources.drafts import Draft
from reorder_tf.formats.resources.files import RESOURCES
from reorder_tf.limits import OK

_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


@dataclass
class Report:
    """What became of the gaps. Texts come with their line in the input, which is 0 for the whole file."""

    approved: int = 0
    left: int = 0
    drafts: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[tuple[int, str]] = field(default_factory=list)
    beside: list[Draft] = field(
        default_factory=list
    )  # Drafts to list beside a file that has no mark for them.


def open_document(path: Path, encoding: str = "utf-8", existing: Path | None = None) -> Document:
    """`existing` is an earlier translation of an app's resource file, which is to be completed."""
    if not (opener := format_of(path)):
        raise InputError(f"{path} cannot be filled: its ending is none of {', '.join(FORMATS)}.")
    document = opener(path, encoding)
    if existing:
        if not (isinstance(document, ResourceDocument) and format_of(existing) is opener):
            raise InputError(f"--existing and --input must both end in one of {', '.join(RESOURCES)}.")
        document.add_to(existing)
    return document


def fill(
    path: Path,
    search: Search,
    languages: Sequence[str],
    encoding: str = "utf-8",
    existing: Path | None = None,
) -> tuple[bytes, Report]:
    """The filled file, and a report. It writes and prints nothing."""
    document, report = open_document(path, encoding, existing), Report()
    gaps = list(document.gaps(languages, lambda words: report.warnings.append((0, words))))
    fill_gaps(gaps, search, languages[1], report)
    if isinstance(document, ResourceDocument | ProseDocument):
        report.beside = document.drafts
    return document.saved(), report


def fill_gaps(gaps: Sequence[Gap], search: Search, language: str, report: Report) -> None:
    """They may be of several documents. `language` is the target."""
    for gap, answers in zip(gaps, _answers(gaps, search, language), strict=True):
        try:
            _fill(gap, answers, report)
        except ValueError as error:
            report.warnings.append((gap.line, f"left untranslated, because {error}."))
            report.left += 1


def _answers(gaps: Sequence[Gap], search: Search, language: str) -> list[list[Answer]]:
    prose, messages = (
        [(source, gap.context) for gap in gaps if gap.is_message == kind for source in gap.sources]
        for kind in (False, True)
    )
    texts, contexts = [text for text, _ in messages], [context for _, context in messages]
    of_messages = search_messages(search, texts, language, contexts=contexts, in_catalogue=True)
    found = search_all(search, prose), dict(zip(messages, of_messages, strict=True))
    return [[found[gap.is_message][source, gap.context] for source in gap.sources] for gap in gaps]


def _fill(gap: Gap, answers: list[Answer], report: Report) -> None:
    if gap.is_key and not all(map(_is_approved, answers)):
        raise ValueError("its source is a key")
    doubts: list[str] = []
    translations = list(map(_checked, gap.sources, answers))
    if gap.revise:
        translations = gap.revise(translations, doubts.append)
    approved = [answer["translation"] for answer in answers if _is_approved(answer)]
    marked = gap.always_marked or bool(doubts) or translations != approved
    gap.fill(translations, marked)
    if said := dict.fromkeys(filter(None, [*(answer.get("warnings") for answer in answers), *doubts])):
        report.warnings.append((gap.line, f"{'; '.join(said)}."))
    report.drafts += [(gap.line, translations[-1])] * marked
    report.approved += not marked


def _is_approved(answer: Answer) -> bool:
    return answer.get("origin") == "memory"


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
