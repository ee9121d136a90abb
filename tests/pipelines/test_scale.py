import gc
import sys

import pytest

from pipelines import runner
from reorder_tf.data import shards
from reorder_tf.data.filtering import Fault, Reason

SMALL_SAMPLES = {
    "reorder_tf.data.shards.SHARD_ROWS": 50,
    "reorder_tf.formats.tables.table._SAMPLE_ROWS": 10,
    "reorder_tf.formats.tables.delimited._SAMPLE_CHARACTERS": 1000,
    "pipelines.components.corpus._RULES_SAMPLE": 50,
    "pipelines.components.lexicon._MOST_PAIRS": 50,
    "pipelines.corpus.filtering._PART": 100,
    "pipelines.corpus.ledger._MOST": 5,
    "pipelines.corpus.ledger._ALWAYS_ENTERED": 50,
    "pipelines.components.records._MOST_REAL": 50,
}


@pytest.fixture
def steps(monkeypatch):
    """For each step, the number of live objects: as it begins, whenever it reads a shard, and as it ends."""
    counts, place = [], runner.Component.place

    def beginning(*arguments):
        gc.freeze()  # So that a collection is quick.
        counts.append([live_objects()])
        return place(*arguments)

    def counting(function):
        return lambda *arguments: counts[-1].append(live_objects()) or function(*arguments)

    monkeypatch.setattr(runner.Component, "place", beginning)
    monkeypatch.setattr(shards, "read_shard", counting(shards.read_shard))
    monkeypatch.setattr(runner, "write_manifest", counting(runner.write_manifest))
    yield counts
    gc.unfreeze()


def live_objects():
    gc.collect()
    return sys.getallocatedblocks()


def distinct_rows(size):
    yield "source\ttarget\tcontext"
    for number in range(size):
        words = ["abcdefghij"[int(digit)] * 3 for digit in f"{number:04}"]
        yield f"{' '.join(words)}\t{' '.join(words[::-1]).upper()}\tmenu {number}"


def test_no_step_up_to_the_records_holds_more_of_a_longer_corpus(cli, write, monkeypatch, steps):
    for name, size in SMALL_SAMPLES.items():
        monkeypatch.setattr(name, size)
    half = [Fault(Reason.SHIFTED, range(50))]
    monkeypatch.setattr("reorder_tf.data.filtering.find_faults", lambda *_: half)
    samples = ["--set", "align.sample=50", "--set", "preorder.sample=50"]

    def held(size):
        steps.clear()
        pairs = write(f"{size}.tsv", list(distinct_rows(size)))
        ran = cli("run", "--pairs", pairs, "--workdir", f"w{size}", "--until", "records", *samples)
        assert ran.code == 0 and f"Left out {size // 2} pair(s)" in ran.err, ran.err
        return [max(counts) - counts[0] for counts in steps]

    held(100)  # Imports and compiles.
    short, long = held(300), held(1300)
    assert len(long) == 7
    # The text of 1,000 more pairs would be 3,000 objects, and their words over 10,000.
    assert all(more - fewer < 2000 for fewer, more in zip(short, long, strict=True)), (short, long)
