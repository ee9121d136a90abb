import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.serving.folding import fold_saved_model

VALUES = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
SLICES = {
    "new axes": (np.s_[None], np.s_[:, None], np.s_[..., None], np.s_[..., None, :]),
    "others": (np.s_[:, None, None], np.s_[0, None], np.s_[1:, None], np.s_[::-1, None], np.s_[:, :]),
}


def folded(function, directory):
    """Its results for VALUES, and its ops."""
    frozen = tf.function(function, autograph=False, experimental_attributes={"_noinline": True})
    signature = tf.function(lambda x: frozen(x), [tf.TensorSpec(VALUES.shape)], autograph=False)
    tf.saved_model.save(tf.Module(), str(directory), signature)
    fold_saved_model(directory)
    loaded = tf.saved_model.load(str(directory)).signatures["serving_default"]
    functions = loaded.graph.as_graph_def().library.function
    ops = [node.op for function in functions if "_noinline" in function.attr for node in function.node_def]
    results = loaded(tf.constant(VALUES))
    return [results[name].numpy() for name in sorted(results)], ops


@pytest.mark.parametrize(("kind", "op"), [("new axes", "ExpandDims"), ("others", "StridedSlice")])
def test_a_slice_becomes_another_op_only_if_it_just_adds_an_axis(kind, op, tmp_path):
    results, ops = folded(lambda x: [x[index] for index in SLICES[kind]], tmp_path)
    assert [result.tolist() for result in results] == [VALUES[index].tolist() for index in SLICES[kind]]
    assert set(ops) - {"Const", "Identity"} == {op}


def test_equal_ops_merge_and_unused_ones_go(tmp_path):
    def function(x):
        tf.exp(x)
        return tf.reduce_sum(x, 0) + tf.reduce_sum(tf.identity(x), 0), tf.reduce_sum(x, 0, keepdims=True)

    (twice, kept), ops = folded(function, tmp_path)
    assert (twice.tolist(), kept.tolist()) == ((2 * VALUES.sum(0)).tolist(), [VALUES.sum(0).tolist()])
    assert sorted(op for op in ops if op != "Identity") == ["AddV2", "Const", "Sum", "Sum"]


def test_an_op_that_would_wait_for_another_thread_is_refused(tmp_path):
    with pytest.raises(RuntimeError, match="If"):
        folded(lambda x: tf.cond(x[0, 0, 0] > 0, lambda: x, lambda: -x), tmp_path)
