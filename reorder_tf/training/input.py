"""Reads our TFRecords as batches of similar lengths."""

from os import PathLike
from pathlib import Path

import numpy as np
import tensorflow as tf

from reorder_tf.errors import InputError
from reorder_tf.text.subwords import START

Batch = tuple[dict[str, tf.Tensor], dict[str, tf.Tensor], tf.Tensor]
_POOL = 30_000  # Pairs that are sorted together. Memory depends on this, not on the corpus.
_OPEN_FILES = 16
_FEATURES = {
    **{
        name: tf.io.RaggedFeature(tf.int64, row_splits_dtype=tf.int32)
        for name in ("source", "target", "orders", "link_sources", "link_targets")
    },
    "weight": tf.io.FixedLenFeature((), tf.float32),
}


def read_records(directory: str | PathLike[str], batch_tokens: int = 1024, seed: int = 0) -> tf.data.Dataset:
    """One pass over (inputs, labels, sentence weights), for `Model.fit`. A seed fixes the batches."""
    files = sorted(map(str, Path(directory).glob("*.tfrecord")))
    if not files:
        raise InputError(f"{directory} holds no .tfrecord files.")
    np.random.default_rng(seed).shuffle(files)
    pools = (
        tf.data.Dataset.from_tensor_slices(files)
        .interleave(tf.data.TFRecordDataset, _OPEN_FILES)
        .batch(_POOL)
    )
    batches = pools.enumerate().flat_map(
        lambda number, pool: _batches(pool, batch_tokens, tf.stack([seed, number]))
    )
    options = tf.data.Options()
    options.autotune.enabled = False  # Its thread sleeps for up to a minute, and an epoch's end waits for it.
    return batches.with_options(options)


def _batches(serialized: tf.Tensor, batch_tokens: int, seed: tf.Tensor) -> tf.data.Dataset:
    pool = tf.io.parse_example(serialized, _FEATURES)
    seeds = tf.random.split(seed, 3)
    source, target = (tf.cast(pool[side].row_lengths(), tf.float64) for side in ("source", "target"))
    # Source lengths rise and fall by turns, so a batch that spans two target lengths stays compact.
    snake = tf.where(target % 2 == 0, source, -source)
    rows = tf.argsort(
        target * 1e4 + snake + tf.random.stateless_uniform(tf.shape(source), seeds[0], dtype=tf.float64)
    )
    cost = tf.gather(tf.maximum(target, source / 2), rows)
    _, batch_of = tf.unique(tf.cumsum(cost, exclusive=True) // batch_tokens)
    batches = tf.RaggedTensor.from_value_rowids(rows, batch_of)
    draws = tf.random.stateless_uniform(tf.shape(source), seeds[1], 0, tf.int32.max, tf.int32)
    turns = tf.argsort(tf.random.stateless_uniform([batches.nrows()], seeds[2]))
    return tf.data.Dataset.from_tensor_slices(turns).map(lambda turn: _batch(pool, batches[turn], draws))


def _batch(pool: dict[str, tf.RaggedTensor], rows: tf.Tensor, draws: tf.Tensor) -> Batch:
    taken = {
        name: tf.cast(tf.gather(values, rows), tf.int32) for name, values in pool.items() if name != "weight"
    }
    source, target = taken["source"].to_tensor(), taken["target"].to_tensor()
    lengths = taken["source"].row_lengths()
    drawn = tf.gather(draws, rows) % (taken["orders"].row_lengths() // lengths)
    start = taken["orders"].row_starts() + drawn * lengths
    order = tf.gather(taken["orders"].values, tf.ragged.range(start, start + lengths)).to_tensor()
    linked = tf.stack(
        [taken["link_sources"].value_rowids(), taken["link_targets"].values, taken["link_sources"].values], 1
    )
    links = tf.scatter_nd(
        linked,
        tf.ones_like(linked[:, 0], tf.float32),
        [tf.size(rows), tf.shape(target)[1], tf.shape(source)[1]],
    )
    previous = tf.pad(target[:, :-1], [[0, 0], [1, 0]], constant_values=START)
    inputs = {"source": source, "order": order, "previous": previous}
    return inputs, {"logits": target, "attention": links}, tf.gather(pool["weight"], rows)[:, None]
