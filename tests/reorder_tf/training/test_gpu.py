"""The GPU's path is safe whatever the GPU does. Here it is played by stand-ins."""

import ctypes

import keras
import numpy as np
import pytest
import tensorflow as tf

from pipelines.store.finished_run import FinishedRun
from reorder_tf.layers import HoistedGRU, gru
from reorder_tf.runtime import gpus
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.training.distribution import announce_devices
from tests import fakes


@pytest.fixture
def cudnn(monkeypatch):
    """Puts a function in the place of cuDNN's op, and returns the list of its calls."""
    calls = []

    def use(op):
        monkeypatch.setattr(tf.raw_ops, "CudnnRNNV3", lambda **given: calls.append(given) or op(**given))
        return calls

    monkeypatch.setattr(gru, "_has_gpu", lambda: True)
    gru._cudnn_is_sound.cache_clear()
    yield use
    gru._cudnn_is_sound.cache_clear()


def sound(input, input_h, params, **_):
    """cuDNN's equations and layout: the gates reset, update, new; input matrices, recurrent ones, biases."""
    width, units = input.shape[-1], input_h.shape[-1]
    parts = tf.split(params, [3 * units * width, 3 * units * units, 3 * units, 3 * units])
    kernel, recurrent = (tf.reshape(part, (3 * units, -1)) for part in parts[:2])
    states = [input_h[:, 0]]
    for step in tf.unstack(input, axis=1):
        new = tf.split(tf.matmul(step, kernel, transpose_b=True) + parts[2], 3, 1)
        old = tf.split(tf.matmul(states[-1], recurrent, transpose_b=True) + parts[3], 3, 1)
        reset, update = tf.sigmoid(new[0] + old[0]), tf.sigmoid(new[1] + old[1])
        states.append((1 - update) * tf.tanh(new[2] + reset * old[2]) + update * states[-1])
    return [tf.stack(states[1:], 1)]


def failing(**_):
    raise tf.errors.InternalError(None, None, "no kernel")


def wrong(params, **given):
    return sound(params=params[::-1], **given)


def wrong_gradient(**given):
    (states,) = sound(**given)
    return [0.5 * states + tf.stop_gradient(0.5 * states)]


@pytest.mark.parametrize(
    ("op", "warning"), [(failing, "failed (InternalError"), (wrong, "gives wrong answers")]
)
def test_training_ends_well_and_warns_when_cudnn_does_not(
    cli, corpus_flags, cudnn, monkeypatch, tmp_path, eagerly, op, warning
):
    fakes.without_dev_check(monkeypatch)
    calls = cudnn(op)
    ran = cli("run", *corpus_flags(12), "--set", "preset=tiny", "--set", "train.epochs=1", "--until", "train")
    assert "train" in ran.built
    assert ran.err.count(f"Warning: cuDNN's GRU {warning}") == len(calls) == 1
    network = TrainedModel.load(FinishedRun(tmp_path / "work/en-fa").models[0].path).network
    assert all(np.isfinite(weights).all() for weights in network.get_weights())


def test_a_wrong_gradient_alone_is_caught(cudnn):
    cudnn(wrong_gradient)
    assert not gru.uses_cudnn("float32")


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_rounding_is_not_taken_for_a_fault(cudnn, dtype):
    cudnn(sound)
    assert gru.uses_cudnn(dtype)


def test_a_sound_cudnn_is_used_in_training_alone_and_called_as_keras_calls_it(cudnn, monkeypatch):
    calls, inputs = cudnn(sound), tf.random.stateless_normal((2, 5, 3), (0, 0))
    layer = HoistedGRU(4)
    layer.build(inputs.shape)
    layer.set_weights([np.random.default_rng(0).normal(size=weights.shape) for weights in layer.weights])
    portable = layer(inputs)
    assert not calls
    np.testing.assert_allclose(layer(inputs, training=True), portable, atol=1e-5)
    ours = calls[-1]

    cudnn(lambda **given: [*sound(**given), given["input_h"], 0, 0, 0])
    monkeypatch.setattr(tf.sysconfig, "get_build_info", lambda: {"is_cuda_build": True})
    weights = map(tf.convert_to_tensor, layer.weights)
    keras.src.backend.tensorflow.rnn._cudnn_gru(inputs, tf.zeros((2, 4)), *weights, None, False, False, True)
    assert calls[-1] is not ours
    np.testing.assert_equal(
        *({name: np.array(value) for name, value in call.items()} for call in (ours, calls[-1]))
    )


def test_cusolver_is_loaded_from_where_pip_puts_it(tmp_path, monkeypatch):
    libraries = [tmp_path / "nvidia" / name / f"lib/lib{name}.so.11" for name in ("cublas", "cusolver")]
    for library in libraries:
        library.parent.mkdir(parents=True)
        library.touch()
    loaded = []
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(ctypes, "CDLL", loaded.append)
    gpus.load_cusolver.__wrapped__()
    assert loaded[:2] == list(map(str, libraries))


@pytest.mark.parametrize(("visible", "reason"), [("", "CUDA_VISIBLE_DEVICES hides it"), ("0", "`gpu` extra")])
def test_an_unused_gpu_is_explained(tmp_path, monkeypatch, capsys, visible, reason):
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda _: [])
    monkeypatch.setattr(gpus, "_DEVICES", tmp_path)
    monkeypatch.setattr(gpus, "_pip_cuda_folders", list)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    announce_devices(tf.distribute.get_strategy())
    assert capsys.readouterr().err == "Training on the CPU.\n"
    (tmp_path / "nvidia0").touch()
    announce_devices(tf.distribute.get_strategy())
    assert reason in capsys.readouterr().err
