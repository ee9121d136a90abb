"""The scores of a BTG's nodes, in the graph.

Positions come first and the batch after them, so that every gather copies whole blocks.
"""

import numpy as np
import tensorflow as tf

from reorder_tf.preorder import features as F
from reorder_tf.preorder.lexicon import LAYERS

_MARGIN = 3  # How far past a sentence's edge a template can look.


class NodeScorer:
    """For one batch of sentences, given as lexicon `ids` [batch, word, layer]."""

    def __init__(self, features: F.Features, weights: tf.Tensor, ids: tf.Tensor) -> None:
        self._features, self._weights = features, weights
        self.batch, self.ends = tf.shape(ids)[0], tf.shape(ids)[1] + 1  # `ends` counts the gaps around words.
        self._hashes = self._hashed(ids)

    def __call__(self, group: int, p: tf.Tensor, r: tf.Tensor, q: tf.Tensor) -> tf.Tensor:
        """One group's part of the scores of the nodes (p, r, q): [..., batch, state or 1, orientation]."""
        features = self._features
        own = slice(*features.starts[group : group + 2].tolist())
        lengths = tf.gather(
            features.geometry[..., own].reshape((F.MAX_WORDS + 1) ** 2, -1),
            (r - p) * (F.MAX_WORDS + 1) + q - r,
        )
        rows = lengths[..., None, :]
        templates = features.atoms[:, 0]
        anchors = set(features.atoms[(templates >= own.start) & (templates < own.stop), 1]) or {0}
        for anchor, position in enumerate((p, r, q)):
            if anchor in anchors:
                rows ^= tf.gather(self._hashes[anchor, :, :, own], position)
        contexts = features.contexts[own]
        varies = contexts.any(axis=1)
        scores = self._total(tf.gather(rows, np.flatnonzero(~varies), axis=-1)[..., None, :])
        if varies.any():
            scores += self._total(
                tf.gather(rows, np.flatnonzero(varies), axis=-1)[..., None, :] ^ contexts[varies].T
            )
        return scores

    def _total(self, rows: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(tf.cast(tf.gather(self._weights, rows), tf.int32), -2)

    def _hashed(self, ids: tf.Tensor) -> tf.Tensor:
        """[anchor, position, batch, template], as `scoring.hash_words`."""
        padded = tf.pad(tf.transpose(ids, (1, 0, 2)), [[_MARGIN, _MARGIN], [0, 0], [0, 0]])
        shifted = [padded[start : start + self.ends] for start in range(2 * _MARGIN)]
        around = tf.cast(tf.concat(shifted, -1), tf.int64) + 1  # [position, batch, offset and layer]
        hashes = tf.constant(0, tf.int64)
        for atoms in _rounds(self._features):
            layer, offset, multiplier = np.moveaxis(atoms, -1, 0)
            hashes ^= tf.gather(around, (offset + _MARGIN) * len(LAYERS) + layer, axis=2) * multiplier
        hashes = tf.bitwise.right_shift(hashes, F.HASH_SHIFT) & self._features.mask
        return tf.transpose(tf.cast(hashes, tf.int32), (2, 0, 1, 3))


def _rounds(features: F.Features) -> list[np.ndarray]:
    """Deals the atoms into [anchor, template, 3] arrays, so that each anchor and template has at most one."""
    rounds: list[np.ndarray] = []
    dealt = np.zeros((3, len(features.contexts)), int)
    for template, anchor, *atom in features.atoms.tolist():
        if dealt[anchor, template] == len(rounds):
            rounds.append(np.zeros((*dealt.shape, 3), np.int64))
        rounds[dealt[anchor, template]][anchor, template] = atom
        dealt[anchor, template] += 1
    return rounds
