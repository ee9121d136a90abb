import os
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

from reorder_tf.training import read_records
from reorder_tf.training.step import LossScale, Rates
from tests.reorder_tf.training import some_steps

ALONE = tf.distribute.get_strategy()


@pytest.fixture(scope="module")
def records(demo):
    return demo.stages["records"] / "tfrecords"


@pytest.fixture(scope="module")
def alone():
    return some_steps.new_stepper(ALONE)


@pytest.fixture(scope="module")
def one_replica(alone, records):
    return some_steps.stepped(alone, records)[0]


def test_two_replicas_reach_the_weights_of_one(records, one_replica, tmp_path):
    """tests/pipelines/test_workers.py takes the same step on two machines."""
    command = [sys.executable, some_steps.__file__, records, tmp_path / "weights.npy"]
    subprocess.run(command, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}, check=True, timeout=300)
    np.testing.assert_allclose(np.load(tmp_path / "weights.npy"), one_replica, atol=2e-4)


def test_guidance_draws_attention_to_the_links(alone, records):
    free, guided = (some_steps.stepped(alone, records, guidance, 150)[1][1] for guidance in (0, 1))
    assert guided < 0.7 * free


def test_mixed_precision_takes_nearly_the_same_steps(records, one_replica, eagerly):
    mixed = some_steps.stepped(some_steps.new_stepper(ALONE, "mixed_bfloat16"), records)[0]
    assert 0 < np.abs(mixed - one_replica).mean() < 0.002


def test_float16_finds_a_scale_that_does_not_overflow(records, one_replica):
    stepper = some_steps.new_stepper(ALONE, "mixed_float16")
    stepper.loss_scale.state.assign([2.0**8, 0])
    assert 0 < np.abs(some_steps.stepped(stepper, records)[0] - one_replica).mean() < 0.002
    stepper.loss_scale.state.assign([2.0**24, 0])
    for batch in read_records(records, 100).take(20):
        stepper(batch, Rates(0.01, 0.3, 0.5))
    scale, calm_steps = stepper.loss_scale.state.numpy()
    assert scale < 2.0**22
    assert calm_steps > 0
    assert all(np.isfinite(weights).all() for weights in stepper.network.get_weights())


def test_the_scale_doubles_after_a_long_calm_and_halves_at_an_overflow():
    scale = LossScale(needed=True)
    scale.state.assign([8, 998])
    seen = []
    for overflowed in False, False, False, True:
        scale.adjust(overflowed)
        seen.append(float(scale.factor()))
    assert seen == [8, 16, 16, 8]
