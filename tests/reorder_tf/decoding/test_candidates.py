import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.decoding.candidates import top_k


@pytest.mark.parametrize("size", [3, 32, 67, 1000, 1009])
@pytest.mark.parametrize("k", [1, 5, 16])
def test_it_agrees_with_a_full_sort(size, k):
    values = -np.random.default_rng(size).random((8, size), np.float32)
    values[0] = np.sort(values[0])  # All the largest then share a group.
    largest, indices = top_k(tf.constant(values), tf.constant(k))
    np.testing.assert_equal(indices.numpy(), np.argsort(-values)[..., :k])
    np.testing.assert_equal(largest.numpy(), -np.sort(-values)[..., :k])
