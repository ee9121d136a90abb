"""Writes the TFRecords that the network trains on."""

from collections.abc import Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

import apache_beam as beam

from reorder_tf.data.augmentation import augmented
from reorder_tf.data.records import TrainingPair, features_of, marked_as_synthetic, serialize
from reorder_tf.data.shards import Sentences, read_sentences, read_shard
from reorder_tf.data.tfrecords import write_tfrecords
from reorder_tf.runtime.storage import atomic
from reorder_tf.text.codec import Codec


@beam.ptransform_fn
def WriteRecords(
    shards: beam.PCollection,
    corpus: Path,
    links: Path,
    orders: Sequence[Path],
    codec: Path,
    output: Path,
    is_synthetic: bool = False,
) -> beam.PCollection:
    return shards | beam.Map(_write, corpus, links, orders, codec, output, is_synthetic)


def _write(
    name: str,
    corpus: Path,
    links: Path,
    orders: Sequence[Path],
    codec: Path,
    output: Path,
    is_synthetic: bool,
) -> str:
    loaded = Codec.load(codec)

    def record(row: Sentences, linked: dict[str, Any], *ordered: list[int]) -> bytes:
        pair = TrainingPair(row.number, row.source, row.target, linked["bg"], ordered)
        if is_synthetic:
            return serialize(marked_as_synthetic(features_of(pair, loaded)), row.weight)
        return serialize(features_of(pair, loaded), row.weight, augmented(pair, loaded))

    rows = zip(
        read_sentences(corpus, name), *(read_shard(part, name) for part in (links, *orders)), strict=True
    )
    with atomic(output / f"{name}.tfrecord") as partial:
        write_tfrecords(partial, starmap(record, rows))
    return name
