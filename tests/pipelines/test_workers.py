import os
import subprocess

import numpy as np

from reorder_tf.serving.trained import TrainedModel


def test_two_workers_train_one_model_and_the_first_publishes_it(command, corpus_flags, two_workers, tmp_path):
    homes = [tmp_path / "first", tmp_path / "second"]
    arguments = [*command, "run", *corpus_flags(300), "--set", "preset=tiny", "--set", "train.epochs=1"]
    workers = []
    try:
        for home, cluster in zip(homes, two_workers, strict=True):
            home.mkdir()
            workers.append(subprocess.Popen(arguments, cwd=home, env={**os.environ, **cluster}))
        assert [worker.wait(600) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()

    first, second = (TrainedModel.load(next(home.glob("work/*/artifacts/train-*"))).network for home in homes)
    for ours, theirs in zip(first.get_weights(), second.get_weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)
    assert [(home / "saved_models/en-fa/1").exists() for home in homes] == [True, False]
