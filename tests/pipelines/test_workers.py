import os
import subprocess
import sys

import numpy as np

from pipelines.store.finished_run import FinishedRun
from reorder_tf.serving.trained import TrainedModel

WORKER = """
import sys, pytest
from pipelines.cli import main
from tests import fakes

fakes.without_dev_check(patch := pytest.MonkeyPatch())
fakes.without_exports(patch)
sys.exit(main(sys.argv[1:]))
"""


def test_two_workers_train_one_model_and_the_first_publishes_it(corpus_flags, two_workers, tmp_path):
    homes = [tmp_path / "first", tmp_path / "second"]
    arguments = [sys.executable, "-c", WORKER, "run", *corpus_flags(30), "--set", "preset=tiny"]
    arguments += [
        "--set",
        "train.epochs=1",
        "--set",
        "model={variant: ri, decoder: paper, decoder_units: 16}",
    ]
    workers = []
    try:
        for home, cluster in zip(homes, two_workers, strict=True):
            home.mkdir()
            workers.append(subprocess.Popen(arguments, cwd=home, env={**os.environ, **cluster}))
        assert [worker.wait(600) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()

    first, second = (
        TrainedModel.load(FinishedRun(home / "work/en-fa").models[0].path).network for home in homes
    )
    for ours, theirs in zip(first.get_weights(), second.get_weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)
    assert [(home / "saved_models/en-fa/1").exists() for home in homes] == [True, False]
