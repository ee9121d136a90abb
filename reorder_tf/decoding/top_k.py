"""The few largest of many values, quickly on a CPU."""

import tensorflow as tf

_GROUPS = range(32, 65)


def top_k(values: tf.Tensor, k: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The largest `k` of each row of [rows, size], or all if there are fewer, and their indices.

    TensorFlow's op compares values one by one, but its maximum is vectorised. So only the `k` groups with the
    highest maxima are searched.
    """
    size = values.shape[-1]
    group = min(_GROUPS, key=lambda group: -size % group)
    if lacking := -size % group:
        values = tf.concat([values, tf.fill((tf.shape(values)[0], lacking), values.dtype.min)], 1)
    groups = (size + lacking) // group
    grouped, kept = tf.reshape(values, (-1, groups, group)), tf.minimum(k, groups)
    best = tf.math.top_k(tf.reduce_max(grouped, 2), kept).indices
    candidates = tf.reshape(tf.gather(grouped, best, batch_dims=1), (-1, kept * group))
    largest, indices = tf.math.top_k(candidates, tf.minimum(k, size))
    return largest, tf.gather(best, indices // group, batch_dims=1) * group + indices % group
