"""Settles a close race among translations by how like its source the encoder finds each."""

from collections.abc import Callable

import tensorflow as tf

from reorder_tf.decoding.candidates import IMPOSSIBLE
from reorder_tf.decoding.ranking import Hypotheses, best_of, ranks_of
from reorder_tf.graph.encoder.frozen import FrozenEncoder

_CONTENDERS = 4
# In log probability: what a whole unit of cosine is worth, and how far behind a contender may be.
_WEIGHT, _MARGIN = 60.0, 1.5


class Reranker(tf.Module):
    def __init__(self, encoder: FrozenEncoder) -> None:
        super().__init__()
        self._encoder = encoder

    def __call__(
        self,
        ended: Hypotheses,
        length_penalty: tf.Tensor,
        sources: tf.Tensor,
        spell: Callable[[Hypotheses], tf.Tensor],
    ) -> Hypotheses:
        """`ended`, less a cost. Whichever is no contender pays as much as the worst of its sentence's.

        Only contenders are encoded, and only where there are several.
        """
        found, rows = best_of(ended, length_penalty, _CONTENDERS)
        ranks = tf.gather(ranks_of(ended, length_penalty), rows)
        scale = tf.math.count_nonzero(found.pieces[:, :1], 2, dtype=tf.float32) ** length_penalty[:, None]
        contends = (found.total > IMPOSSIBLE) & ((ranks[:, :1] - ranks) * scale < _MARGIN)
        places = tf.cast(tf.where(contends & contends[:, 1:2]), tf.int32)
        sentence, raced = places[:, 0], tf.unique(places[:, 0])

        vectors = self._encoder.sentence_vectors(
            tf.concat([tf.gather(sources, raced.y), tf.gather_nd(spell(found), places)], 0)
        )
        cosines = tf.reduce_sum(tf.gather(vectors, raced.idx) * vectors[tf.size(raced.y) :], 1)
        best = tf.math.unsorted_segment_max(cosines, sentence, tf.size(sources))
        costs = _WEIGHT * (tf.gather(best, sentence) - cosines)
        worst = tf.nn.relu(tf.math.unsorted_segment_max(costs, sentence, tf.size(sources)))
        every = tf.tensor_scatter_nd_update(
            tf.gather(worst, ended.sentence), tf.gather_nd(rows, places)[:, None], costs
        )
        return ended._replace(total=ended.total - every)
