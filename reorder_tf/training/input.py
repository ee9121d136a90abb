"""Reads our TFRecords as batches of similar lengths."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from reorder_tf.data.records import AUGMENTED_FORM, HINTED_FORM, NEGATED_FORM, SYNTHETIC, VECTOR_ROWS, VECTORS
from reorder_tf.errors import InputError
from reorder_tf.models.network import SourceInputs
from reorder_tf.text.subwords import START

_POOL = 30_000  # Pairs that are sorted together. Memory depends on this, not on the corpus.
_OPEN_FILES = 16
# Of the pairs that have such a form, these come in it.
_SHARES = {AUGMENTED_FORM: 0.12, HINTED_FORM: 0.18, NEGATED_FORM: 0.3}
_FORMS = ("", *_SHARES)
_LISTS = ("source", "target", "orders", "link_sources", "link_targets", VECTOR_ROWS)
_FEATURES = {
    **{
        form + name: tf.io.RaggedFeature(tf.int64, row_splits_dtype=tf.int32)
        for form in _FORMS
        for name in _LISTS
    },
    "weight": tf.io.FixedLenFeature((), tf.float32),
    VECTORS: tf.io.FixedLenFeature((), tf.string, ""),
}
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_SHARE_INPUTS = [tf.TensorSpec([], dtype) for dtype in (tf.string, tf.float64, tf.float64)]
_POOL_INPUTS = [
    tf.TensorSpec([None], tf.string),
    tf.TensorSpec([], tf.float64),
    tf.TensorSpec([2], tf.int64),
    tf.TensorSpec([], tf.float32),
    tf.TensorSpec([], tf.bool),
    tf.TensorSpec([], tf.int32),
]
Pool = dict[str, tf.RaggedTensor]  # Each feature, [pairs, ...].


class Batch(NamedTuple):
    """Names what `read_records` yields as a plain tuple, the only kind that `Dataset.map` unpacks."""

    inputs: dict[str, tf.Tensor]
    labels: dict[str, tf.Tensor]
    weights: tf.Tensor


def read_records(
    directory: str | PathLike[str],
    batch_tokens: int = 1024,
    seed: int = 0,
    *,
    synthetic_share: float = 1.0,
    light_share: float = 1.0,
    hints: bool = False,
    vector_width: int = 0,
) -> tf.data.Dataset:
    """One pass over the records in `directory`, for `Model.fit`, in batches of about `batch_tokens` pieces.

    A batch is (inputs, labels, sentence weights [batch, 1]). The inputs are `build_model`'s. The labels
    are `logits`, the target ids [batch, time], and `attention`, the links [batch, time, source].
    A `seed` fixes the batches. Of the pairs made from monolingual text, a pass takes `synthetic_share`,
    and that of the next seed goes on with others. Of those whose weight is under 1, it draws
    `light_share`. `hints` are only for a network that takes them, and `vector_width` for one
    that reads a pretrained encoder.
    """
    files = sorted(map(str, Path(directory).glob("[!.]*.tfrecord")))
    if not files:
        raise InputError(f"{directory} holds no .tfrecord files.")
    np.random.default_rng(seed).shuffle(files)
    shares = np.array([synthetic_share if Path(file).name.startswith(SYNTHETIC) else 1.0 for file in files])
    pools = (
        tf.data.Dataset.from_tensor_slices((files, shares, seed * shares % 1))
        .interleave(_share_of, _OPEN_FILES)
        .batch(_POOL)
    )
    batches = (
        pools.enumerate()
        .flat_map(
            lambda number, pool: _batches(
                pool, float(batch_tokens), tf.stack([seed, number]), light_share, hints, vector_width
            )
        )
        .map(lambda inputs, *rest: (_declared(inputs, vector_width), *rest))
    )
    options = tf.data.Options()
    options.autotune.enabled = False  # Its thread sleeps for up to a minute, and an epoch's end waits for it.
    return batches.with_options(options)


@tf.function(input_signature=_SHARE_INPUTS, autograph=False)
def _share_of(file: tf.Tensor, share: tf.Tensor, start: tf.Tensor) -> tf.data.Dataset:
    """Lays the file's records evenly round a circle, and takes the arc of length `share` from `start`."""
    return (
        tf.data.TFRecordDataset(file)
        .enumerate()
        .filter(lambda number, _: (tf.cast(number, tf.float64) * _GOLDEN_RATIO - start) % 1 < share)
        .map(lambda _, record: record)
    )


# Traced once, and not for each epoch.
@tf.function(input_signature=_POOL_INPUTS, autograph=False)
def _batches(
    serialized: tf.Tensor,
    batch_tokens: tf.Tensor,
    seed: tf.Tensor,
    light_share: tf.Tensor,
    hints: tf.Tensor,
    width: tf.Tensor,
) -> tf.data.Dataset:
    seeds = tf.random.split(seed, 4)
    weights = tf.io.parse_example(serialized, {"weight": _FEATURES["weight"]})["weight"]
    drawn = tf.random.stateless_uniform(tf.shape(weights), seed) < light_share
    serialized = tf.boolean_mask(serialized, (weights >= 1) | drawn)
    pool = _in_drawn_forms(tf.io.parse_example(serialized, _FEATURES), seeds[3], hints)
    batches = _by_length(pool, batch_tokens, seeds[0])
    draws = tf.random.stateless_uniform(tf.shape(serialized), seeds[1], 0, tf.int32.max, tf.int32)
    turns = tf.argsort(tf.random.stateless_uniform([batches.nrows()], seeds[2]))
    return tf.data.Dataset.from_tensor_slices(turns).map(
        lambda turn: _batch(pool, batches[turn], draws, width)
    )


def _in_drawn_forms(forms: Pool, seed: tf.Tensor, hints: tf.Tensor) -> Pool:
    pairs = tf.size(forms["weight"])
    drawn, rows = tf.random.stateless_uniform([pairs], seed), tf.range(pairs)
    for number, (form, share) in enumerate(_SHARES.items(), 1):
        exists = (forms[form + "source"].row_lengths() > 0) & (hints | (form != HINTED_FORM))
        rows += tf.where(exists & (drawn >= 0) & (drawn < share), number * pairs, 0)
        drawn -= share
    lists = {name: tf.gather(tf.concat([forms[form + name] for form in _FORMS], 0), rows) for name in _LISTS}
    return {**lists, "weight": forms["weight"], VECTORS: forms[VECTORS]}


def _by_length(pool: Pool, batch_tokens: tf.Tensor, seed: tf.Tensor) -> tf.RaggedTensor:
    """The rows of each batch, [batches, rows]."""
    source, target = (tf.cast(pool[side].row_lengths(), tf.float64) for side in ("source", "target"))
    # Source lengths rise and fall by turns, so a batch that spans two target lengths stays compact.
    snake = tf.where(target % 2 == 0, source, -source)
    rows = tf.argsort(
        target * 1e4 + snake + tf.random.stateless_uniform(tf.shape(source), seed, dtype=tf.float64)
    )
    cost = tf.gather(tf.maximum(target, source / 2), rows)
    # Equal lengths give equal numbers of rows, since oneDNN compiles its kernels anew for each shape.
    share = 1 / tf.maximum(tf.round(batch_tokens / cost), 1)
    _, batch_of = tf.unique(tf.floor(tf.cumsum(share, exclusive=True) + 1e-6))
    return tf.RaggedTensor.from_value_rowids(rows, batch_of)


def _batch(pool: Pool, rows: tf.Tensor, draws: tf.Tensor, width: tf.Tensor) -> tuple:
    taken = {name: tf.cast(tf.gather(pool[name], rows), tf.int32) for name in _LISTS}
    source, target = taken["source"].to_tensor(), taken["target"].to_tensor()
    order = _drawn_order(taken["orders"], taken["source"].row_lengths(), tf.gather(draws, rows))
    previous = tf.pad(target[:, :-1], [[0, 0], [1, 0]], constant_values=START)
    vectors = _vectors(tf.gather(pool[VECTORS], rows), taken[VECTOR_ROWS].to_tensor(), width)
    inputs = {**SourceInputs(source, order, vectors).by_name(), "previous": previous}
    links = _link_matrix(taken, [tf.size(rows), tf.shape(target)[1], tf.shape(source)[1]])
    return inputs, {"logits": target, "attention": links}, tf.gather(pool["weight"], rows)[:, None]


def _vectors(packed: tf.Tensor, rows: tf.Tensor, width: tf.Tensor) -> tf.Tensor:
    """[batch, source, width], from each pair's bytes and each piece's row in them, which counts from 1."""
    words = tf.strings.length(packed) // tf.maximum(width, 1)
    table = tf.io.decode_raw(tf.strings.reduce_join(packed), tf.int8)[: tf.reduce_sum(words) * width]
    table = tf.pad(tf.reshape(table, (tf.reduce_sum(words), width)), [[1, 0], [0, 0]])
    return tf.gather(table, tf.where(rows > 0, rows + tf.cumsum(words, exclusive=True)[:, None], 0))


def _declared(inputs: dict[str, tf.Tensor], width: int) -> dict[str, tf.Tensor]:
    """With vectors of a known width, or with none."""
    others = {name: values for name, values in inputs.items() if name != VECTORS}
    return {**others, VECTORS: tf.ensure_shape(inputs[VECTORS], (None, None, width))} if width else others


def _drawn_order(orders: tf.RaggedTensor, lengths: tf.Tensor, draws: tf.Tensor) -> tf.Tensor:
    """One of each pair's orders, which lie end to end: [batch, source]."""
    start = orders.row_starts() + draws % (orders.row_lengths() // lengths) * lengths
    return tf.gather(orders.values, tf.ragged.range(start, start + lengths)).to_tensor()


def _link_matrix(taken: Pool, shape: list[tf.Tensor]) -> tf.Tensor:
    """[batch, time, source]."""
    sources = taken["link_sources"]
    linked = tf.stack([sources.value_rowids(), taken["link_targets"].values, sources.values], 1)
    return tf.scatter_nd(linked, tf.ones_like(sources.values, tf.float32), shape)
