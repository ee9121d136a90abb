"""The wrong pairs of a user's files, and the list that tells where they stand. Both come as streams."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from pipelines.config.data import Data
from pipelines.corpus.files import is_approved, place_of
from pipelines.corpus.given_text import Raw
from reorder_tf.data.filtering import Reason, find_faults
from reorder_tf.data.shards import read_shards
from reorder_tf.formats.pairs import listed
from reorder_tf.runtime.progress import progress

Numbered = tuple[int, Raw]  # With its place among all pairs that were read.
_PART = 20_000  # More pairs teach little more, and memory stays bounded.


class WrongPair(NamedTuple):
    number: int
    raw: Raw
    reason: Reason
    first: int  # The number at which its shift begins, or else `number`.


def find_wrong(data: Data, rows: Iterable[Numbered]) -> Iterator[WrongPair]:
    """Each extra corpus is judged alone, since it may be meant to differ from the main one."""
    with progress(None, "Filtering", "pairs") as bar:
        for _, corpus in groupby(rows, lambda row: row[1].origin):
            yield from _joined(_found(corpus, data.languages, bar.update))


def read_wrong(shards: Path) -> Iterator[WrongPair]:
    """What `find_wrong` gave, from its shards."""
    for number, raw, reason, first in read_shards(shards):
        yield WrongPair(number, Raw(*raw), Reason(reason), first)


def stays_in_memory(data: Data, raw: Raw) -> bool:
    """A person has approved an entry of a catalogue, and the filter may be mistaken."""
    return not raw.origin and is_approved(data, raw.line)


def left_out(reasons: Counter[Reason]) -> str:
    kinds = listed([f"{count:,} {reason}" for reason, count in reasons.most_common()])
    return f"Left out {reasons.total():,} pair(s) that look wrong: {kinds}."


def headings(data: Data, wrong: Iterable[WrongPair]) -> Iterator[str]:
    """A line for each pair, or for each run of shifted pairs."""
    for finding in _findings(wrong):
        first = next(finding)
        count, last = max(enumerate(finding, 2), default=(1, first))
        start, end = (place_of((data, *data.extra)[pair.raw.origin], pair.raw.line) for pair in (first, last))
        extent = f", from here to {end} ({count:,} pairs)" * (first.reason == Reason.SHIFTED)
        yield f"{start}: {first.reason}{extent}"


def write_listing(path: Path, data: Data, shards: Path) -> None:
    """Plain text, so that no spreadsheet takes a sentence for a formula."""
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        # Read twice, since one shift may be most of a corpus.
        findings = _findings(read_wrong(shards))
        for heading, finding in zip(headings(data, read_wrong(shards)), findings, strict=True):
            file.write(heading + "\n")
            for _, raw, *_ in finding:
                file.writelines(f"    {' '.join(side.split())}\n" for side in (raw.source, raw.target))
                file.write("\n")


def _findings(wrong: Iterable[WrongPair]) -> Iterator[Iterator[WrongPair]]:
    return (finding for _, finding in groupby(wrong, lambda pair: pair.first))


def _found(
    rows: Iterator[Numbered], languages: tuple[str, str], advance: Callable[[int], object]
) -> Iterator[WrongPair]:
    for part in _parts(rows):
        for reason, places in find_faults([(raw.source, raw.target) for _, raw in part], languages):
            yield from (WrongPair(*part[place], reason, part[places.start][0]) for place in places)
        advance(len(part))


def _parts(rows: Iterator[Numbered]) -> Iterator[list[Numbered]]:
    """A short rest joins the part before it."""
    part = list(islice(rows, _PART))
    while len(following := list(islice(rows, _PART))) >= _PART / 2:
        yield part
        part = following
    yield part + following


def _joined(wrong: Iterable[WrongPair]) -> Iterator[WrongPair]:
    """A shift may run on into the next part."""
    before = None
    for pair in wrong:
        if before and before.reason == pair.reason == Reason.SHIFTED and pair.first <= before.number + 1:
            pair = pair._replace(first=before.first)
        yield (before := pair)
