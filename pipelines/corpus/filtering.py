"""The wrong pairs of a user's files, and the list that tells where they stand."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from pipelines.config.data import Data
from pipelines.corpus.files import is_approved, place_of
from pipelines.corpus.given_text import Raw
from reorder_tf.data.filtering.faults import Reason, find_faults
from reorder_tf.formats.pairs import listed
from reorder_tf.runtime.progress import progress

Numbered = tuple[int, Raw]  # With its place among all pairs that were read.
_PART = 20_000  # More pairs teach little more, and memory stays bounded.


class Finding(NamedTuple):
    reason: Reason
    rows: list[Numbered]


class WrongPairs:
    """Judges `rows`. Each extra corpus is judged alone, since it may be meant to differ from the main one."""

    def __init__(self, data: Data, rows: Iterable[Numbered]) -> None:
        self._files = (data, *data.extra)
        self._findings: list[Finding] = []
        with progress(None, "Filtering", "pairs") as bar:
            for _, own in groupby(rows, lambda row: row[1].origin):
                self._findings += _joined(_findings(own, data.languages, bar.update))
        self.reasons = {number: reason for reason, own in self._findings for number, _ in own}

    def stays_in_memory(self, raw: Raw) -> bool:
        """A person has approved an entry of a catalogue, and the filter may be mistaken."""
        return not raw.origin and is_approved(self._files[0], raw.line)

    def summary(self) -> str:
        counts = Counter(self.reasons.values()).most_common()
        kinds = listed([f"{count:,} {reason}" for reason, count in counts])
        return f"Left out {len(self.reasons):,} pair(s) that look wrong: {kinds}."

    def headings(self) -> Iterator[str]:
        """A line for each pair, or for each shifted stretch."""
        return map(self._heading, self._findings)

    def write(self, path: Path) -> None:
        """Plain text, so that no spreadsheet takes a sentence for a formula."""
        with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
            for finding in self._findings:
                file.write(self._heading(finding) + "\n")
                for _, raw in finding.rows:
                    file.writelines(f"    {' '.join(side.split())}\n" for side in (raw.source, raw.target))
                    file.write("\n")

    def _heading(self, finding: Finding) -> str:
        (_, first), (_, last) = finding.rows[0], finding.rows[-1]
        start, end = (place_of(self._files[raw.origin], raw.line) for raw in (first, last))
        stretch = f", from here to {end} ({len(finding.rows):,} pairs)" * (finding.reason == Reason.SHIFTED)
        return f"{start}: {finding.reason}{stretch}"


def _findings(
    rows: Iterator[Numbered], languages: tuple[str, str], advance: Callable[[int], object]
) -> Iterator[Finding]:
    for part in _parts(rows):
        for reason, places in find_faults([(raw.source, raw.target) for _, raw in part], languages):
            yield Finding(reason, part[places.start : places.stop])
        advance(len(part))


def _parts(rows: Iterator[Numbered]) -> Iterator[list[Numbered]]:
    """A short rest joins the part before it."""
    part = list(islice(rows, _PART))
    while len(following := list(islice(rows, _PART))) >= _PART / 2:
        yield part
        part = following
    yield part + following


def _joined(findings: Iterable[Finding]) -> list[Finding]:
    """A shift may run on into the next part."""
    joined: list[Finding] = []
    for finding in findings:
        follows = joined and joined[-1].rows[-1][0] + 1 == finding.rows[0][0]
        if follows and joined[-1].reason == finding.reason == Reason.SHIFTED:
            joined[-1].rows.extend(finding.rows)
        else:
            joined.append(finding)
    return joined
