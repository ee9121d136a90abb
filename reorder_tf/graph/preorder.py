"""The BTG preorderer and its tagger, in the graph. All sums are of integers, so it finds Python's very tree.

A node (p, r, q) splits the words from p up to q at r. In tensors of scores, positions come first and the
batch after them, so that every gather copies whole blocks.
"""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from reorder_tf.decoding.control_flow import fold_by_length, loop, take
from reorder_tf.graph.ops import text
from reorder_tf.graph.ops.hashing import HashedRows
from reorder_tf.preorder import features as F
from reorder_tf.preorder.preorderer import Preorderer
from reorder_tf.preorder.tagger import JOINER, Tagger

_BATCH_WORDS = 128  # The chart is cubic in the padded length, so batches are kept small.
_CHOICES = 128  # A cost holds its choice in its low bits, so that one minimum finds both, and breaks ties.
_CHILD_STATES = [[1], [3]], [[2], [4]]  # [side, the parent's orientation, 1]
_MARGIN = 3  # How far past a sentence's edge a template can look.


class GraphPreorderer:
    """Searches exactly, over all trees of each sentence."""

    def __init__(self, preorderer: Preorderer) -> None:
        annotator = preorderer.annotator
        self._features = preorderer.features
        self._rows = HashedRows.of(annotator.word_ids.tokens)
        self._ids = tf.constant(annotator.word_ids.rows)
        self._weights = tf.constant(preorderer.weights)
        self._tagger = GraphTagger(annotator.tagger) if annotator.tagger else None

    def __call__(self, words: tf.RaggedTensor, tokens: tf.Tensor) -> tf.Tensor:
        """Where each of `words.values` lands among them. No word leaves its sentence."""
        ids = tf.gather(self._ids, self._rows.lookup(tokens))
        if self._tagger:
            ids = tf.where(np.arange(len(F.LAYERS)) == F.TAG, 1 + self._tagger(words, tokens)[:, None], ids)
        splits, no_word = text.chunks(tokens, words.row_splits, F.MAX_WORDS), tf.size(tokens)
        ids, lengths = tf.pad(ids, [[0, 1], [0, 0]]), splits[1:] - splits[:-1]

        def add(positions: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
            start, length = take((splits, lengths), rows[:, None])
            place = tf.range(tf.reduce_max(length))
            word = tf.where(place < length, start + place, no_word)  # [batch, word]
            chart = Chart(NodeScorer(self._features, self._weights, tf.gather(ids, word)))
            return tf.tensor_scatter_nd_add(positions, word[..., None], _shifts(chart, place, length))

        return fold_by_length(lengths, _BATCH_WORDS, tf.range(no_word + 1), add)[:-1]


def _shifts(chart: "Chart", word: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """How far each `word` of sentences of `lengths` [batch, 1] moves. All walk down their trees at once."""
    choices, zeros = chart.choices(), tf.zeros_like(word + lengths)
    batch = tf.size(lengths)
    sentence = tf.range(batch)[:, None]

    def descend(p: tf.Tensor, width: tf.Tensor, state: tf.Tensor, shift: tf.Tensor) -> tuple[tf.Tensor, ...]:
        choice = tf.gather(choices, chart.cell(p, width, state) * batch + sentence)
        cut, turn = choice // 2, choice % 2  # Both are 0 at a leaf, which so stays as it is.
        on_left, rest = word < p + cut, width - cut
        return (
            tf.where(on_left, p, p + cut),
            tf.where(on_left, cut, rest),
            2 * turn + tf.where(on_left, 1, 2),
            shift + turn * tf.where(on_left, rest, -cut),
        )

    return loop(
        lambda _, width, *__: tf.reduce_max(width) > 1,
        descend,
        (zeros, zeros + lengths, zeros + F.ROOT, zeros),
    )[3]


class Chart:
    """Scores all nodes at once, so that its loop over widths has few ops."""

    def __init__(self, scorer: "NodeScorer") -> None:
        self._scorer, self._batch, self._ends = scorer, scorer.batch, scorer.ends
        self._places = tf.range(self._ends)
        self._first_span = tf.cumsum(self._ends - self._places, exclusive=True)  # Of each width.

    def cell(self, p: tf.Tensor, width: tf.Tensor, state: tf.Tensor) -> tf.Tensor:
        """A span's row in the chart."""
        return (tf.gather(self._first_span, width) + p) * F.STATES + state

    def choices(self) -> tf.Tensor:
        """[cells * batch]: the best 2 * (r - p) + orientation. Meaningless past a sentence's end."""
        places, ends = self._places, self._ends
        fits = (places > 0) & (places < places[:, None, None]) & (places + places[:, None] < ends)[..., None]
        width, p, cut = tf.unstack(tf.cast(tf.where(fits), tf.int32), axis=1)
        scores = tf.transpose(self._node_scores(p, p + cut, p + width), (0, 3, 2, 1))
        choice = tf.reshape(2 * cut[:, None] + [F.STRAIGHT, F.INVERTED], (-1, 2, 1, 1))
        # [nodes, orientation, state, batch]
        node_costs = tf.cast(choice, tf.int64) - _CHOICES * tf.cast(scores, tf.int64)
        starts, sizes = (tf.stack(both, 1)[..., None, None] for both in ((p, p + cut), (cut, width - cut)))
        children = self.cell(starts, sizes, _CHILD_STATES)  # [nodes, side, orientation, 1]

        def widen(width: tf.Tensor, start: tf.Tensor, best: tf.Tensor) -> tuple[tf.Tensor, ...]:
            spans = ends - width
            stop = start + spans * (width - 1)
            nodes = tf.range(start, stop)
            below = tf.reduce_sum(tf.gather(best, tf.gather(children, nodes)) & -_CHOICES, 1)
            costs = tf.reshape(tf.gather(node_costs, nodes) + below, (spans, -1, F.STATES * self._batch))
            return (
                width + 1,
                stop,
                tf.concat([best, tf.reshape(tf.reduce_min(costs, 1), (-1, self._batch))], 0),
            )

        narrow = tf.zeros(((2 * ends - 1) * F.STATES, self._batch), tf.int64)
        *_, best = loop(lambda width, *_: width < ends, widen, (tf.constant(2), tf.constant(0), narrow))
        return tf.cast(tf.reshape(best, [-1]) & (_CHOICES - 1), tf.int32)

    def _node_scores(self, p: tf.Tensor, r: tf.Tensor, q: tf.Tensor) -> tf.Tensor:
        """[nodes, batch, state, orientation]. What depends on two positions is scored once for each span."""
        scorer, places = self._scorer, self._places
        last, first = tf.unstack(tf.cast(tf.where(places[:, None] >= places), tf.int32), axis=1)
        at_p, at_r, at_q = (scorer(group, places, places, places) for group in (F.AT_P, F.AT_R, F.AT_Q))
        left = scorer(F.LEFT_CHILD, first, last, last) + tf.gather(at_p, first)
        right = scorer(F.RIGHT_CHILD, first, first, last) + tf.gather(at_r, first)
        whole = scorer(F.WHOLE_SPAN, first, last, last) + tf.gather(at_q, last)
        pairs = scorer(F.WORD_PAIR, first, last, last) * [0, 1]  # Only an inverted node swaps them.
        pairs = tf.scatter_nd(tf.stack([first, last], 1), pairs, (self._ends, self._ends, self._batch, 1, 2))
        sums = tf.cumsum(tf.cumsum(pairs, 0, exclusive=True), 1, exclusive=True)
        both, before, within, neither = (
            tf.gather_nd(sums, tf.stack(corner, 1)) for corner in ((r, q), (p, q), (r, r), (p, r))
        )
        spans = tf.cumsum(places)  # The first that ends at each place.
        scores = scorer(F.SPLIT, p, r, q) + (both - before - within + neither)
        for table, start, stop in (left, p, r), (right, r, q), (whole, p, q):
            scores += tf.gather(table, tf.gather(spans, stop) + start)
        return scores


class NodeScorer:
    """For one batch of sentences, given as lexicon `ids` [batch, word, layer]."""

    def __init__(self, features: F.Features, weights: tf.Tensor, ids: tf.Tensor) -> None:
        self._features, self._weights = features, weights
        self.batch, self.ends = tf.shape(ids)[0], tf.shape(ids)[1] + 1  # `ends` counts the gaps around words.
        self._hashes = self._hashed(ids)

    def __call__(self, group: int, p: tf.Tensor, r: tf.Tensor, q: tf.Tensor) -> tf.Tensor:
        """One group's part of the scores of the nodes (p, r, q): [..., batch, state or 1, orientation]."""
        features = self._features
        in_group = slice(*features.starts[group : group + 2].tolist())
        lengths = tf.gather(
            features.geometry[..., in_group].reshape((F.MAX_WORDS + 1) ** 2, -1),
            (r - p) * (F.MAX_WORDS + 1) + q - r,
        )
        rows = lengths[..., None, :]
        templates = features.atoms[:, 0]
        anchors = set(features.atoms[(templates >= in_group.start) & (templates < in_group.stop), 1]) or {0}
        for anchor, position in enumerate((p, r, q)):
            if anchor in anchors:
                rows ^= tf.gather(self._hashes[anchor, :, :, in_group], position)
        contexts = features.contexts[in_group]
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
            hashes ^= tf.gather(around, (offset + _MARGIN) * len(F.LAYERS) + layer, axis=2) * multiplier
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


class GraphTagger:
    """Tags words as preorder/tagger.py does."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._rows = HashedRows.of(tagger.features)
        self._weights = tf.constant(tagger.weights)

    def __call__(self, words: tf.RaggedTensor, tokens: tf.Tensor) -> tf.Tensor:
        """A tag id for each of `words.values`."""
        written = text.bare(words.values)
        views = {
            name: text.rewrite(written if name == "shape" else tokens, rewrites)
            for name, rewrites in self._tagger.views.items()
        }
        here, sentence = tf.range(tf.size(tokens)), words.value_rowids()
        first, last = tf.gather(words.row_starts(), sentence), tf.gather(words.row_limits(), sentence) - 1

        def seen(view: str, by: int) -> tf.Tensor:
            there = tf.clip_by_value(here + by, first, last)
            return tf.where(there == here + by, tf.gather(views[view], there), "")

        features = [
            tf.strings.join([str(number), *(seen(*part) for part in window)], JOINER)
            for number, window in enumerate(self._tagger.windows)
        ]
        weights = tf.gather(self._weights, self._rows.lookup(tf.stack(features, 1)))
        return tf.argmax(tf.reduce_sum(tf.cast(weights, tf.int32), 1), 1, tf.int32)


def source_order(words: tf.RaggedTensor, tokens: tf.Tensor) -> tf.Tensor:
    """Stands in for the preorderer where no network reads an order."""
    return tf.range(tf.size(tokens))


class GivenOrder:
    """Stands in for the preorderer, to measure what a perfect one could give. No export holds it."""

    def __init__(self) -> None:
        self._ranks = tf.Variable(tf.zeros([0], tf.int32), shape=[None], trainable=False)

    def set(self, orders: Sequence[Sequence[int]]) -> None:
        """An order for the words of each row of the next request."""
        ranks = [rank for order in orders for rank in sorted(range(len(order)), key=order.__getitem__)]
        self._ranks.assign(tf.constant(ranks, tf.int32))

    def __call__(self, words: tf.RaggedTensor, tokens: tf.Tensor) -> tf.Tensor:
        """As `GraphPreorderer`: a row of several sentences is reordered within each."""
        with tf.control_dependencies([tf.debugging.assert_equal(tf.size(self._ranks), tf.size(tokens))]):
            by_rank = tf.argsort(self._ranks, stable=True)
        by_sentence = tf.argsort(tf.gather(words.value_rowids(), by_rank), stable=True)
        return tf.math.invert_permutation(tf.gather(by_rank, by_sentence))
