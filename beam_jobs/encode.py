"""Runs a pretrained encoder over the corpus, once for all epochs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import apache_beam as beam
import numpy as np

from beam_jobs.launch import each_shard
from reorder_tf.align.symmetrize import cosines
from reorder_tf.data.shards import Encoded, Sentences, read_sentences, write_shard
from reorder_tf.runtime.progress import progress
from reorder_tf.runtime.stores.address import Place
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from reorder_tf.text.pretrained_use import EncoderUse

_BATCH = 250


@beam.ptransform_fn
def EncodePairs(
    shards: beam.PCollection, corpus: Path, use: EncoderUse, compares: bool, output: Path
) -> beam.PCollection:
    """Writes an `Encoded` row for each pair.

    If it `compares`, the row also tells the aligner how alike each source word and target word are.
    """
    return shards | each_shard(_encode_shard, corpus, use, compares, output)


def _encode_shard(name: str, corpus: Place, use: EncoderUse, compares: bool, output: Place) -> str:
    start_tensorflow()
    rows = read_sentences(corpus, name)
    starts = progress(range(0, len(rows), _BATCH), f"Encoding shard {int(name) + 1}", "batches")
    encoded = (row for start in starts for row in _encode_batch(rows[start : start + _BATCH], use, compares))
    return write_shard(output, name, encoded)


def _encode_batch(rows: Sequence[Sentences], use: EncoderUse, compares: bool) -> Iterator[Encoded]:
    # These import TensorFlow, which a worker must start first.
    from reorder_tf.graph.encoder.corpus import word_vectors
    from reorder_tf.graph.encoder.frozen import encoder_for, standardized

    encoder = encoder_for(use)
    sources = word_vectors(encoder, [row.source for row in rows])  # Each is [words, width].
    targets = word_vectors(encoder, [row.target if compares else [] for row in rows])
    all_words = np.concatenate(sources)
    # Without a spread, the network does not read the vectors, so they are stored with a width of 0.
    stored = standardized(all_words, use.spread).numpy() if use.spread else all_words[:, :0]
    vectors = np.split(stored, np.cumsum(list(map(len, sources)))[:-1])
    return map(Encoded.of, vectors, map(cosines, sources, targets))
