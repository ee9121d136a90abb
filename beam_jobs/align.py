"""Links the words of each pair with a trained aligner."""

import threading
from functools import lru_cache, partial
from pathlib import Path

import apache_beam as beam

from beam_jobs.workers import each_shard, load_from
from reorder_tf.align.aligner import Aligner
from reorder_tf.align.symmetrize import GROW_DIAG_FINAL_AND, INTERSECTION, symmetrized
from reorder_tf.data.encoded import read_encoded
from reorder_tf.data.shards import read_sentences, write_shard
from reorder_tf.runtime.stores.address import Place

_load = lru_cache(1)(partial(load_from, Aligner.load))
_one_at_a_time = threading.Lock()  # Thot adds new words to a model's vocabulary as it aligns.


@beam.ptransform_fn
def AlignPairs(
    shards: beam.PCollection, corpus: Path, aligner: Path, output: Path, encoded: Path | None = None
) -> beam.PCollection:
    """Each row holds `bi`, the intersection, and `bg`, the grow-diag-final-and links."""
    return shards | each_shard(_align, corpus, aligner, output, encoded)


def _align(name: str, corpus: Place, aligner: Place, output: Place, encoded: Place | None) -> str:
    pairs = [(row.source, row.target) for row in read_sentences(corpus, name)]
    similarities = None
    if encoded:
        similarities = [
            own.similarity(*pair) for own, pair in zip(read_encoded(encoded, name), pairs, strict=True)
        ]
    with _one_at_a_time:
        directions = _load(aligner).directions(pairs, similarities)
    rows = (
        {
            "bi": symmetrized(forward, reverse, INTERSECTION),
            "bg": symmetrized(forward, reverse, GROW_DIAG_FINAL_AND),
        }
        for forward, reverse in directions
    )
    return write_shard(output, name, rows)
