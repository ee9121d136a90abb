"""The few largest of many values, quickly on a CPU."""

import tensorflow as tf

_GROUP = 32


def top_k(values: tf.Tensor, k: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The largest `k` of [batch, beam, size], or all if there are fewer, and their indices.

    TensorFlow's op compares values one by one, but its maximum is vectorised. So only the `k` groups with the
    highest maxima are searched.
    """
    size, (batch, beam, _) = values.shape[-1], tf.unstack(tf.shape(values))
    groups = -(-size // _GROUP)
    filler = tf.fill((batch, beam, groups * _GROUP - size), values.dtype.min)
    grouped = tf.reshape(tf.concat([values, filler], -1), (batch, beam, groups, _GROUP))
    best = tf.math.top_k(tf.reduce_max(grouped, -1), tf.minimum(k, groups)).indices
    candidates = tf.reshape(tf.gather(grouped, best, batch_dims=2), (batch, beam, -1))
    largest, places = tf.math.top_k(candidates, tf.minimum(k, size))
    return largest, tf.gather(best, places // _GROUP, batch_dims=2) * _GROUP + places % _GROUP
