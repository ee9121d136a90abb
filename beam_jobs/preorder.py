"""Orders each source sentence with a trained BTG."""

from functools import lru_cache
from pathlib import Path

import apache_beam as beam

from beam_jobs.workers import each_shard, load_from
from reorder_tf.data.shards import read_sentences, write_shard
from reorder_tf.preorder import Preorderer
from reorder_tf.runtime.stores.address import Place


@beam.ptransform_fn
def OrderByBTG(
    shards: beam.PCollection, corpus: Path, models: tuple[Path, ...], output: Path
) -> beam.PCollection:
    """Pair n goes to model n modulo their number, which for cross-fitting is the one that never saw it."""
    return shards | each_shard(_order, corpus, models, output)


def _order(name: str, corpus: Place, models: tuple[Place, ...], output: Place) -> str:
    folds = _load(models)
    orders = (folds[row.number % len(folds)].order(row.source) for row in read_sentences(corpus, name))
    return write_shard(output, name, orders)


@lru_cache(1)
def _load(models: tuple[Place, ...]) -> list[Preorderer]:
    return [load_from(Preorderer.load, model) for model in models]
