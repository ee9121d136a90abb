"""Which copied word a hypothesis may write next.

Each comes out once, between the tags that it stood between. There is always one that is allowed.
"""

from typing import NamedTuple

import tensorflow as tf

from reorder_tf.text.subwords import CLOSE_TAG, OPEN_TAG

OUTSIDE = -1


class Nesting(NamedTuple):
    """Each is [sentences or hypotheses, source]."""

    parent: tf.Tensor  # The position of the tag that is open here, or OUTSIDE.
    opens: tf.Tensor
    closes: tf.Tensor
    ordered: tf.Tensor  # These keep their order among themselves.


def nesting_of(source: tf.Tensor, copied: tf.Tensor, ordered: tf.Tensor) -> Nesting:
    """Tags that do not pair up within their sentence simply keep their order."""
    opens, closes = copied & (source == OPEN_TAG), copied & (source == CLOSE_TAG)
    change = tf.cast(opens, tf.int32) - tf.cast(closes, tf.int32)
    depth = tf.cumsum(change, 1)
    paired = (tf.reduce_min(depth, 1, keepdims=True) >= 0) & (depth[:, -1:] == 0)
    ordered |= opens | closes
    opens, closes = opens & paired, closes & paired

    positions = tf.range(tf.shape(source)[1])
    # [sentences, here, there]
    around = (
        opens[:, None] & (positions < positions[:, None]) & (depth[:, None] == (depth - change)[..., None])
    )
    parent = tf.reduce_max(tf.where(around, positions, OUTSIDE), 2)
    closing = tf.argmax(tf.cast(closes[:, None] & (parent[:, None] == positions[:, None]), tf.int32), 2)
    # A pair of tags takes its turn among the ordered words that it holds, or they could lock each other out.
    ordered &= ~(opens | closes)
    so_far = tf.cumsum(tf.cast(ordered, tf.int32), 1)
    return Nesting(
        parent, opens, closes, ordered | (opens & (tf.gather(so_far, closing, batch_dims=1) > so_far))
    )


def allowed_positions(nesting: Nesting, unused: tf.Tensor, inside: tf.Tensor) -> tf.Tensor:
    """[hypotheses, source], given the `unused` positions and the tag that each hypothesis is `inside`."""
    here = unused & (nesting.parent == inside[:, None])
    is_next = tf.cumsum(tf.cast(unused & nesting.ordered, tf.int32), 1) == 1
    is_last = tf.reduce_sum(tf.cast(here, tf.int32), 1, keepdims=True) == 1
    return here & (is_next | ~nesting.ordered) & (is_last | ~nesting.closes)


def inside_after(nesting: Nesting) -> tf.Tensor:
    """The tag that is open once a position has been written, [sentences, source]."""
    outer = tf.gather(nesting.parent, tf.maximum(nesting.parent, 0), batch_dims=1)
    positions = tf.range(tf.shape(outer)[1])
    return tf.where(nesting.opens, positions, tf.where(nesting.closes, outer, nesting.parent))
