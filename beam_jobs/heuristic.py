"""Orders each source sentence by the paper's rules, from its grow-diag-final-and links."""

from pathlib import Path

import apache_beam as beam

from beam_jobs.workers import each_shard
from reorder_tf.data.shards import read_sentences, read_shard, write_shard
from reorder_tf.preorder.heuristic import heuristic_order
from reorder_tf.runtime.stores.address import Place


@beam.ptransform_fn
def OrderByRules(
    shards: beam.PCollection, corpus: Path, links: Path, stable: bool, output: Path
) -> beam.PCollection:
    return shards | each_shard(_order, corpus, links, stable, output)


def _order(name: str, corpus: Place, links: Place, stable: bool, output: Place) -> str:
    rows = zip(read_sentences(corpus, name), read_shard(links, name), strict=True)
    return write_shard(
        output, name, (heuristic_order(len(row.source), linked["bg"], stable) for row, linked in rows)
    )
