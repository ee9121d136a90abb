"""The preorderer's exact search, in the graph. All sums are of integers, so it finds the offline tree."""

import numpy as np
import tensorflow as tf

from reorder_tf.graph import text
from reorder_tf.graph.batching import fold_by_length
from reorder_tf.graph.tagger import GraphTagger
from reorder_tf.preorder import features as F
from reorder_tf.preorder.lexicon import LAYERS, TAG
from reorder_tf.preorder.preorderer import Preorderer

_BATCH_WORDS = 1024
_MARGIN = 3  # How far past a sentence's edge a template can look.


class GraphPreorderer(tf.Module):
    """Inside, positions come first and the batch after them, so that every gather copies whole blocks."""

    def __init__(self, preorderer: Preorderer) -> None:
        super().__init__()
        annotator = preorderer.annotator
        self._preorderer = preorderer
        self._rows = text.row_table(annotator.lexicon.keys)
        self._lexicon = tf.Variable(annotator.lexicon.rows, trainable=False)
        self._weights = tf.Variable(preorderer.weights, trainable=False)
        self._tagger = GraphTagger(annotator.tagger) if annotator.tagger else None

    def __call__(self, words: tf.RaggedTensor, keys: tf.Tensor) -> tf.Tensor:
        """Where each of `words.values` lands among them. Words stay within their own sentence."""
        ids = tf.gather(self._lexicon, self._rows.lookup(keys))
        if self._tagger:
            ids = tf.where(np.arange(len(LAYERS)) == TAG, 1 + self._tagger(words, keys)[:, None], ids)
        parts = text.stretches(words.with_values(keys), F.MAX_WORDS)
        indices = parts.with_values(tf.range(tf.size(keys)))

        def add(positions: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            batch = tf.gather(indices, rows)
            lengths = batch.row_lengths()
            shifts = _shifts(self._chart(tf.gather(ids, batch).to_tensor()), lengths)
            return tf.tensor_scatter_nd_add(
                positions, batch.values[:, None], tf.boolean_mask(shifts, tf.sequence_mask(lengths))
            )

        return fold_by_length(parts.row_lengths(), _BATCH_WORDS, indices.values, add)

    def _hashes(self, ids: tf.Tensor) -> tf.Tensor:
        """[anchor, position, batch, template], as `scoring.hash_words`."""
        features = self._preorderer.features
        # Atoms are dealt into rounds, so that a round holds at most one for each anchor and template.
        rounds: list[np.ndarray] = []
        dealt = np.zeros((3, len(features.contexts)), int)
        for template, anchor, *atom in features.atoms.tolist():
            if dealt[anchor, template] == len(rounds):
                rounds.append(np.zeros((*dealt.shape, 3), np.int64))
            rounds[dealt[anchor, template]][anchor, template] = atom
            dealt[anchor, template] += 1
        ends = tf.shape(ids)[1] + 1
        padded = tf.pad(tf.transpose(ids, (1, 0, 2)), [[_MARGIN, _MARGIN], [0, 0], [0, 0]])
        around = (
            tf.cast(tf.concat([padded[start : start + ends] for start in range(2 * _MARGIN)], -1), tf.int64)
            + 1
        )
        hashes = tf.constant(0, tf.int64)
        for atoms in rounds:
            layer, offset, multiplier = np.moveaxis(atoms, -1, 0)
            hashes ^= tf.gather(around, (offset + _MARGIN) * len(LAYERS) + layer, axis=2) * multiplier
        hashes = tf.bitwise.right_shift(hashes, F.HASH_SHIFT) & features.mask
        return tf.transpose(tf.cast(hashes, tf.int32), (2, 0, 1, 3))

    def _scores(self, hashes: tf.Tensor, group: int, p: tf.Tensor, r: tf.Tensor, q: tf.Tensor) -> tf.Tensor:
        """One group's part of the scores of the nodes (p, r, q): [..., batch, state or 1, orientation]."""
        features = self._preorderer.features
        own = slice(*features.starts[group : group + 2].tolist())
        lengths = tf.gather(
            features.geometry[..., own].reshape((F.MAX_WORDS + 1) ** 2, -1),
            (r - p) * (F.MAX_WORDS + 1) + q - r,
        )
        rows = lengths[..., None, :]
        for anchor, position in enumerate((p, r, q)):
            rows ^= tf.gather(hashes[anchor, :, :, own], position)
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

    def _chart(self, ids: tf.Tensor) -> tf.Tensor:
        """[width, p, batch, state]: the best 2 * (r - p) + orientation. Meaningless past a sentence's end."""
        batch, ends = tf.shape(ids)[0], tf.shape(ids)[1] + 1
        hashes = self._hashes(ids)
        places = tf.range(ends)
        # Tables hold the spans first <= last alone, and `cell` finds a span's place in them.
        last, first = tf.unstack(tf.cast(tf.where(places[:, None] >= places), tf.int32), axis=1)

        def cell(table: tf.Tensor, first: tf.Tensor, last: tf.Tensor) -> tf.Tensor:
            return tf.gather(table, last * (last + 1) // 2 + first)

        at_p, at_r, at_q = (
            self._scores(hashes, group, places, places, places) for group in (F.AT_P, F.AT_R, F.AT_Q)
        )
        left = self._scores(hashes, F.LEFT_CHILD, first, last, last) + tf.gather(at_p, first)
        right = self._scores(hashes, F.RIGHT_CHILD, first, first, last) + tf.gather(at_r, first)
        whole = self._scores(hashes, F.WHOLE_SPAN, first, last, last) + tf.gather(at_q, last)
        pairs = self._scores(hashes, F.WORD_PAIR, first, last, last)[:, :, 0, F.INVERTED]
        pairs = tf.scatter_nd(tf.stack([first, last], 1), pairs, (ends, ends, batch))
        sums = tf.reshape(tf.cumsum(tf.cumsum(pairs, 0, exclusive=True), 1, exclusive=True), (-1, batch))

        def widen(width: tf.Tensor, best: tf.Tensor, choices: tf.Tensor) -> tuple[tf.Tensor, ...]:
            p, cut = places[: ends - width, None], places[None, 1:width]
            r, q = p + cut, p + width
            swapped: tf.Tensor = sum(
                sign * tf.gather(sums, a * ends + b)
                for sign, a, b in ((1, r, q), (-1, p, q), (-1, r, r), (1, p, r))
            )
            # States 1 and 3 are a left child's under each orientation, and 2 and 4 a right child's.
            children = (
                tf.gather(best, cut * ends + p)[..., 1::2]
                + tf.gather(best, (width - cut) * ends + r)[..., 2::2]
            )
            shared = (
                self._scores(hashes, F.SPLIT, p, r, q)
                + (children + swapped[..., None] * [0, 1])[..., None, :]
            )
            scores = shared + cell(left, p, r) + cell(right, r, q) + cell(whole, p, q)
            scores = tf.reshape(tf.transpose(scores, (0, 2, 3, 1, 4)), (ends - width, batch, F.STATES, -1))
            tops = tf.reduce_max(scores, -1), tf.argmax(scores, -1, tf.int32) + 2
            rows = (tf.pad(top, [[0, width], [0, 0], [0, 0]]) for top in tops)
            return width + 1, *(tf.concat(parts, 0) for parts in zip((best, choices), rows, strict=True))

        narrow = tf.zeros((2 * ends, batch, F.STATES), tf.int32)
        shapes = tf.TensorShape(()), *[tf.TensorShape((None, None, F.STATES))] * 2
        choices = tf.while_loop(lambda width, *_: width < ends, widen, (2, narrow, narrow), shapes)[2]
        return tf.reshape(choices, (ends, ends, batch, F.STATES))


def _shifts(choices: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """How far each word moves, [batch, word]. All words walk down their trees at once."""
    word = tf.range(tf.reduce_max(lengths))[None]
    zeros = tf.zeros_like(word + lengths[:, None])
    sentence = zeros + tf.range(tf.size(lengths))[:, None]

    def descend(p: tf.Tensor, width: tf.Tensor, state: tf.Tensor, shift: tf.Tensor) -> tuple[tf.Tensor, ...]:
        choice = tf.gather_nd(choices, tf.stack([width, p, sentence, state], -1))
        cut, turn = choice // 2, choice % 2  # Both are 0 at a leaf, which so stays as it is.
        on_left = word < p + cut
        return (
            tf.where(on_left, p, p + cut),
            tf.where(on_left, cut, width - cut),
            2 * turn + tf.where(on_left, 1, 2),
            shift + turn * tf.where(on_left, width - cut, -cut),
        )

    start = zeros, zeros + lengths[:, None], zeros + F.ROOT, zeros
    return tf.while_loop(
        lambda _, width, *__: tf.reduce_any(width > 1), descend, start, (tf.TensorShape((None, None)),) * 4
    )[3]
