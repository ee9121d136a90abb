"""The wrong pairs of a user's files, and the list that tells where they stand. Both come as streams."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from pipelines.config.data import Data
from pipelines.corpus.files import is_approved, place_of
from pipelines.corpus.given_text import Raw
from reorder_tf.data.filtering import Reason, Verdict, verdicts
from reorder_tf.data.shards import read_shard, read_shards, shard_name, shard_names, write_shard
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
    """Judges `rows` in this process."""
    parts = progress(_parts(rows), "Filtering", "parts")
    return _wrong(
        (part, verdicts([(raw.source, raw.target) for _, raw in part], data.languages)) for part in parts
    )


def find_wrong_on_beam(
    data: Data, rows: Iterable[Numbered], scratch: Path, options: Sequence[str]
) -> Iterator[WrongPair]:
    """`find_wrong`, with each part as a shard in the `scratch` folder."""
    from beam_jobs.launch import run_job
    from beam_jobs.prepare import JudgePairs

    parts, judged = scratch / "parts", scratch / "verdicts"
    parts.mkdir(parents=True)
    for number, part in enumerate(_parts(rows)):
        write_shard(parts, shard_name(number), ((number, *raw) for number, raw in part))
    run_job("Filtering", JudgePairs(parts, data.languages, judged), parts, judged, options)
    return _wrong(
        ([(number, Raw(*raw)) for number, *raw in read_shard(parts, name)], read_shard(judged, name))
        for name in shard_names(parts)
    )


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


def _parts(rows: Iterable[Numbered]) -> Iterator[list[Numbered]]:
    """An extra corpus may be meant to differ, so it is judged alone. A short rest joins the last part."""
    for _, corpus in groupby(rows, lambda row: row[1].origin):
        part = list(islice(corpus, _PART))
        while len(following := list(islice(corpus, _PART))) >= _PART / 2:
            yield part
            part = following
        yield part + following


def _wrong(judged: Iterable[tuple[list[Numbered], list[Verdict]]]) -> Iterator[WrongPair]:
    """A shift may run on into the next part of its corpus."""
    before = None
    for part, found in judged:
        for row, verdict in zip(part, found, strict=True):
            if verdict:
                pair = WrongPair(*row, Reason(verdict[0]), part[verdict[1]][0])
                if before and _continues(before, pair):
                    pair = pair._replace(first=before.first)
                yield (before := pair)


def _continues(before: WrongPair, pair: WrongPair) -> bool:
    are_shifted = before.reason == pair.reason == Reason.SHIFTED
    return are_shifted and before.raw.origin == pair.raw.origin and pair.first <= before.number + 1
