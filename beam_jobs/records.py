"""Writes the TFRecords that the network trains on."""

from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

import apache_beam as beam

from beam_jobs.launch import each_shard, load_from
from reorder_tf.data.augmentation import augmented
from reorder_tf.data.hinting import Hinter
from reorder_tf.data.minimal_pairs import negated
from reorder_tf.data.records import (
    AUGMENTED_FORM,
    HINTED_FORM,
    NEGATED_FORM,
    TrainingPair,
    features_of,
    marked_as_synthetic,
    serialize,
)
from reorder_tf.data.shards import read_encoded, read_sentences, read_shard, read_shards
from reorder_tf.data.tfrecords import write_tfrecords
from reorder_tf.lexicon.lexicon import Lexicon
from reorder_tf.runtime.storage import atomic
from reorder_tf.runtime.stores.address import Place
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
    lexicon: Path | None = None,
    encoded: Path | None = None,
    entries: Path | None = None,
) -> beam.PCollection:
    """Writes each pair as a record of pieces, with its links, orders and augmented forms."""
    return shards | each_shard(
        _write, corpus, links, orders, codec, output, is_synthetic, lexicon, encoded, entries
    )


def _write(
    name: str,
    corpus: Place,
    links: Place,
    orders: Sequence[Place],
    codec: Place,
    output: Place,
    is_synthetic: bool,
    lexicon: Place | None,
    encoded: Place | None,
    entries: Place | None,
) -> str:
    loaded, rows = load_from(Codec.load, codec), read_sentences(corpus, name)
    pairs = [
        TrainingPair(row.number, row.source, row.target, linked["bg"], ordered, row.source if encoded else ())
        for row, linked, *ordered in zip(
            rows, *(read_shard(part, name) for part in (links, *orders)), strict=True
        )
    ]
    taught = read_shards(entries) if entries else ()
    hinter = (
        Hinter(pairs, loaded, loaded.inflections, taught) if loaded.inflections and not is_synthetic else None
    )
    words = load_from(Lexicon.load, lexicon) if lexicon else None

    def record(pair: TrainingPair, weight: float, vectors: bytes) -> bytes:
        if is_synthetic:
            return serialize(marked_as_synthetic(features_of(pair, loaded)), weight, vectors=vectors)
        # A pretrained translator knows how to negate, and made-up negations would spoil its grammar.
        opposite = negated(pair, words) if words and pair.links and not loaded.translator else None
        forms = {
            AUGMENTED_FORM: augmented(pair, loaded),
            HINTED_FORM: hinter.hinted(pair) if hinter else None,
            NEGATED_FORM: features_of(opposite, loaded) if opposite else None,
        }
        return serialize(features_of(pair, loaded), weight, forms, vectors)

    vectors = (row.vectors for row in read_encoded(encoded, name)) if encoded else repeat(b"")
    with atomic(output / f"{name}.tfrecord") as partial:
        write_tfrecords(partial, map(record, pairs, (row.weight for row in rows), vectors))
    return name
