"""Starts a network from one of another language pair (after Zoph et al. 2016)."""

from collections import Counter
from collections.abc import Iterator

import keras
import numpy as np

from reorder_tf.layers import TiedEmbedding
from reorder_tf.models.gru import TARGET_EMBEDDING
from reorder_tf.text.codec import Codec
from reorder_tf.text.subwords import UNKNOWN, Subwords


def transfer(parent: keras.Model, parent_codec: Codec, child: keras.Model, codec: Codec) -> None:
    """Gives `child` each learnt weight that fits it, and embeddings for the pieces `parent` can spell."""
    if codec.translator:  # Both began with the same embeddings, and kept them.
        for (_, layer), (_, learnt) in zip(_by_place(child), _by_place(parent), strict=False):
            for block, given_block in zip(
                *(getattr(one, "blocks", ()) for one in (layer, learnt)), strict=True
            ):
                block.set_weights(given_block.get_weights())
        return
    theirs = dict(_by_place(parent))
    for place, layer in _by_place(child):
        given = theirs[place].trainable_weights if place in theirs else []
        for weight, value in zip(layer.trainable_weights, given, strict=False):
            if weight.shape == value.shape:
                weight.assign(value)
    for (embedding, subwords), (known, pieces) in zip(
        _sides(child, codec), _sides(parent, parent_codec), strict=True
    ):
        if embedding.width == known.width:
            embedding.table.assign(_adapted(embedding.table.numpy(), subwords, known.table.numpy(), pieces))


def _adapted(fresh: np.ndarray, subwords: Subwords, table: np.ndarray, theirs: Subwords) -> np.ndarray:
    """[pieces, width]. A new piece gets the mean of the parent's pieces that spell it (Gee et al. 2022)."""
    for number, surface in enumerate(subwords.surfaces):
        ids = [number] if number < min(subwords.reserved, theirs.reserved) else list(theirs.encode(surface))
        if ids and (number == UNKNOWN or UNKNOWN not in ids):
            fresh[number] = table[ids].mean(0)
    return fresh


def _sides(network: keras.Model, codec: Codec) -> list[tuple[TiedEmbedding, Subwords]]:
    """Source, then target. Where they share one embedding, the target's rows therefore win."""
    target = network.get_layer(TARGET_EMBEDDING)
    others = (layer for layer in _layers(network) if isinstance(layer, TiedEmbedding) and layer is not target)
    return [(next(others, target), codec.source_subwords), (target, codec.target_subwords)]


def _by_place(network: keras.Model) -> Iterator[tuple[tuple[str, int], keras.Layer]]:
    """Keras numbers unnamed layers by process, so a layer is known as the nth of its class."""
    seen: Counter[str] = Counter()
    for layer in _layers(network):
        if not isinstance(layer, TiedEmbedding):
            seen[kind := type(layer).__name__] += 1
            yield (kind, seen[kind]), layer


def _layers(model: keras.Model) -> Iterator[keras.Layer]:
    for layer in model.layers:
        yield from _layers(layer) if isinstance(layer, keras.Model) else [layer]
