import os
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

from tests.reorder_tf.training import some_steps

ALONE = tf.distribute.get_strategy()


@pytest.fixture(scope="module")
def records(demo):
    return demo.stages["records"] / "tfrecords"


@pytest.fixture(scope="module")
def one_replica(records):
    return some_steps.stepped(ALONE, records)[0]


@pytest.mark.parametrize("how", ["mirrored", "workers"])
def test_two_replicas_reach_the_weights_of_one(records, one_replica, two_workers, tmp_path, how):
    processes = [
        subprocess.Popen(
            [sys.executable, some_steps.__file__, how, records, tmp_path / f"{number}.npy"],
            env={**os.environ, "CUDA_VISIBLE_DEVICES": "", **cluster},
        )
        for number, cluster in enumerate(two_workers if how == "workers" else [{}])
    ]
    try:
        for number, process in enumerate(processes):
            assert process.wait(300) == 0
            np.testing.assert_allclose(np.load(tmp_path / f"{number}.npy"), one_replica, atol=2e-4)
    finally:
        for process in processes:
            process.kill()


def test_guidance_draws_attention_to_the_links(records):
    free, guided = (some_steps.stepped(ALONE, records, guidance, 150)[1][1] for guidance in (0, 1))
    assert guided < 0.7 * free


def test_mixed_precision_takes_nearly_the_same_steps(records, one_replica):
    policy = "mixed_float16" if tf.config.list_logical_devices("GPU") else "mixed_bfloat16"
    mixed = some_steps.stepped(ALONE, records, policy=policy)[0]
    assert 0 < np.abs(mixed - one_replica).mean() < 0.002
