"""Fills what a file leaves untranslated."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reorder_tf.errors import InputError
from reorder_tf.formats.filling.document import Gap
from reorder_tf.formats.filling.registry import FORMATS, format_of
from reorder_tf.formats.placeholders import same_placeholders
from reorder_tf.limits import OK

Answer = Mapping[str, Any]
Search = Callable[..., Iterable[Answer]]  # Answers as `Translator.search` does.
_CONTROL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


@dataclass
class Report:
    """What became of the gaps. Texts come with their line in the input, which is 0 for the whole file."""

    approved: int = 0
    left: int = 0
    drafts: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[tuple[int, str]] = field(default_factory=list)


def fill(
    path: Path, search: Search, languages: Sequence[str], encoding: str = "utf-8"
) -> tuple[bytes, Report]:
    """The filled file, and a report. It writes and prints nothing."""
    if not (opener := format_of(path)):
        raise InputError(f"{path} cannot be filled: its ending is none of {', '.join(FORMATS)}.")
    document, report = opener(path, encoding), Report()
    gaps = list(document.gaps(languages, lambda words: report.warnings.append((0, words))))
    sources = list(dict.fromkeys(source for gap in gaps for source in gap.sources))
    answers = dict(zip(sources, search(sources), strict=True))
    for gap in gaps:
        _fill(gap, [answers[source] for source in gap.sources], report)
    return document.saved(), report


def _fill(gap: Gap, answers: list[Answer], report: Report) -> None:
    marked = gap.always_marked or any(answer.get("origin") != "memory" for answer in answers)
    try:
        gap.fill(translations := list(map(_checked, gap.sources, answers)), marked)
    except ValueError as error:
        report.warnings.append((gap.line, f"left untranslated, because {error}."))
        report.left += 1
        return
    if doubts := dict.fromkeys(filter(None, (answer.get("warnings") for answer in answers))):
        report.warnings.append((gap.line, f"{'; '.join(doubts)}."))
    report.drafts += [(gap.line, translations[-1])] * marked
    report.approved += not marked


def _checked(source: str, answer: Answer) -> str:
    if answer["status"] != OK:
        raise ValueError(f"the model refused it: {answer['status']}")
    translation = answer["translation"].strip()
    if not translation or set(_CONTROL.findall(translation)) - set(source):
        raise ValueError("the model's answer is blank or holds a control character")
    if answer.get("origin") != "memory" and not same_placeholders(source, translation):
        raise ValueError(f"its placeholders or tags are not those of {translation!r}")
    # msgfmt wants the same line feeds at both ends, and programs count on the spaces.
    return source[: len(source) - len(source.lstrip())] + translation + source[len(source.rstrip()) :]
