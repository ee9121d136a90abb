"""The few largest of many values, quickly on a CPU."""

import tensorflow as tf

_GROUP = 32


def top_k(values: tf.Tensor, k: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The largest `k` of each row of [rows, size], or all if there are fewer, and their indices.

    TensorFlow's op compares values one by one, but its maximum is vectorised. So only the `k` groups with the
    highest maxima are searched.
    """
    size = values.shape[-1]
    groups = -(-size // _GROUP)
    filler = tf.fill((tf.shape(values)[0], groups * _GROUP - size), values.dtype.min)
    grouped = tf.reshape(tf.concat([values, filler], -1), (-1, groups, _GROUP))
    kept = tf.minimum(k, groups)
    best = tf.math.top_k(tf.reduce_max(grouped, -1), kept).indices
    candidates = tf.reshape(tf.gather(grouped, best, batch_dims=1), (-1, kept * _GROUP))
    largest, indices = tf.math.top_k(candidates, tf.minimum(k, size))
    return largest, tf.gather(best, indices // _GROUP, batch_dims=1) * _GROUP + indices % _GROUP
