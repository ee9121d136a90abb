"""Writes the TFRecords that the network trains on."""

from collections.abc import Sequence
from pathlib import Path

import apache_beam as beam

from beam_jobs.shards import read_sentences, read_shard
from reorder_tf.practice import practice_of
from reorder_tf.records import TrainingPair, features_of, serialize
from reorder_tf.storage import atomic
from reorder_tf.text.codec import Codec
from reorder_tf.tfrecords import write_tfrecords


@beam.ptransform_fn
def WriteRecords(
    shards: beam.PCollection, corpus: Path, links: Path, orders: Sequence[Path], codec: Path, output: Path
) -> beam.PCollection:
    return shards | beam.Map(_write, corpus, links, orders, codec, output)


def _write(name: str, corpus: Path, links: Path, orders: Sequence[Path], codec: Path, output: Path) -> str:
    loaded = Codec.load(codec)
    rows = zip(
        read_sentences(corpus, name), *(read_shard(part, name) for part in (links, *orders)), strict=True
    )
    pairs = (
        (TrainingPair(row.number, row.source, row.target, linked["bg"], ordered), row.weight)
        for row, linked, *ordered in rows
    )
    records = (
        serialize(features_of(pair, loaded), weight, practice_of(pair, loaded)) for pair, weight in pairs
    )
    with atomic(output / f"{name}.tfrecord") as partial:
        write_tfrecords(partial, records)
    return name
