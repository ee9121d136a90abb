"""Kills, full disks and the like lose no finished work."""

import errno
import shutil
import signal
import subprocess
import sys
from functools import partial
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from pipelines.store.finished_run import FinishedRun
from pipelines.store.workdir import claimed
from reorder_tf import InputError
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.training.checkpoint import save_checkpoint, stored_position
from reorder_tf.training.schedule import Position
from tests import fakes

SETTINGS = ["preset=tiny", "model.variant=baseline", "train.epochs=2", "train.batch_tokens=48"]
SHORT = [*(word for setting in SETTINGS for word in ("--set", setting)), "--until", "train"]
EVERY = "reorder_tf.training.trainer.CHECKPOINT_STEPS", 2
KILLED_IN_SECOND_CHECKPOINT = f"""
import os, sys, numpy, pytest, tensorflow
from pipelines.cli import main
from tests import fakes

def savez(path, savez=numpy.savez, **arrays):
    savez(path, **arrays)
    if path.parent.name == "checkpoints" and len(os.listdir(path.parent)) > 1:
        os.truncate(path, 100)
        os.kill(os.getpid(), 9)

numpy.savez = savez
tensorflow.config.run_functions_eagerly(True)
fakes.without_dev_check(patch := pytest.MonkeyPatch())
patch.setattr(*{EVERY})
main(sys.argv[1:])
"""


def test_a_killed_training_ends_as_an_unbroken_one(cli, corpus_flags, monkeypatch, eagerly):
    fakes.without_dev_check(monkeypatch)
    monkeypatch.setattr(*EVERY)
    run = ["run", *corpus_flags(10), *SHORT, "--workdir"]
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_SECOND_CHECKPOINT, *run, "broken"])
    assert killed.returncode == -signal.SIGKILL
    assert "Resuming after 0 epochs and 2 steps" in cli(*run, "broken").err
    assert cli(*run, "whole").code == 0
    broken, whole = (
        TrainedModel.load(FinishedRun(Path(name)).models[0].path).network.get_weights()
        for name in ("broken", "whole")
    )
    np.testing.assert_equal(broken, whole)
    assert not list(Path("broken").rglob(".partial-*"))


def test_a_nan_stops_the_run_and_keeps_the_checkpoint(cli, corpus_flags, monkeypatch):
    fakes.without_dev_check(monkeypatch)
    monkeypatch.setattr(*EVERY)
    steps = iter([(1.0, 1.0)] * 7)
    monkeypatch.setattr("reorder_tf.training.step.Stepper.__call__", lambda *_: next(steps, (np.nan, 1.0)))
    ran = cli("run", *corpus_flags(30), *SHORT)
    (checkpoint,) = Path("work/en-fa/checkpoints").iterdir()
    assert ran.code == 2
    assert "NaN at step 8" in ran.err
    assert checkpoint.name in ran.err


def test_a_time_limit_cuts_training_short_and_a_later_run_goes_on(cli, corpus_flags, monkeypatch):
    clock, rates = [0.0], []

    def step(_, batch, step_rates):
        clock[0] += 1
        rates.append(step_rates.learning)
        return 1.0, 1.0

    fakes.without_dev_check(monkeypatch)
    monkeypatch.setattr("reorder_tf.training.step.Stepper.__call__", step)
    for module in "reorder_tf.runtime.deadline", "reorder_tf.training.trainer", "pipelines.plan":
        monkeypatch.setattr(
            f"{module}.time", SimpleNamespace(monotonic=lambda: clock[0] + next(ticks) * 1e-6)
        )
    ticks = count()
    run = ["run", *corpus_flags(30), *SHORT, "--set", "train.epochs=20", "--set", "train.warmup_steps=1"]
    assert cli(*run, "--time-limit", 0.5).code == 0
    assert 25 <= clock[0] <= 28  # Three first steps are kept back for the export.
    assert rates[-1] < max(rates) / 10
    assert cli(*run, "--time-limit", 0.5).built == []
    assert "Resuming after" in (whole := cli(*run)).err
    assert "Epoch 20 of 20" in whole.err


def test_a_checkpoint_is_set_aside_for_damage_and_not_for_a_read_error(tmp_path, monkeypatch):
    def failing(*_, **__):
        raise OSError(errno.EIO, "Input/output error")

    path = tmp_path / "a.npz"
    save_checkpoint(path, Position(epoch=3), [], [])
    with monkeypatch.context() as patch, pytest.raises(InputError, match="cannot be read"):
        patch.setattr("zipfile.ZipFile.read", failing)
        stored_position(path)
    assert stored_position(path).epoch == 3
    path.write_bytes(path.read_bytes()[:-30])
    assert stored_position(path) is None
    assert path.with_suffix(".damaged").exists()


def test_a_full_disk_inside_a_beam_job_loses_nothing(cli, corpus_flags, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = ["run", *corpus_flags(100), "--until", "records"]
    with monkeypatch.context() as patch:
        patch.setattr("beam_jobs.records.write_tfrecords", full)
        ran = cli(*run)
    assert ran.code == 2
    assert "No space left" in ran.err
    assert cli(*run).built == ["records"]


def test_a_busy_work_directory_is_refused(cli, tmp_path):
    with claimed(tmp_path / "busy"):
        ran = cli("run", "--workdir", "busy")
    assert ran.code == 2
    assert "busy: another run" in ran.err


@pytest.mark.parametrize("name", ["summary.json", "splits.npz"])
def test_a_run_never_overwrites_a_file_of_the_user(cli, write, name):
    mine = write(name, "mine")
    ran = cli("run", "--workdir", ".", "--until", "corpus")
    assert (ran.code, mine.read_text()) == (2, "mine")
    assert f"{name} that reorder-tf did not write" in ran.err


def test_a_translation_never_overwrites_its_input(demo, cli, write):
    mine = write("mine.txt", "mine")
    ran = cli("translate", "--model", demo.base, "--input", mine, "--output", mine)
    assert (ran.code, mine.read_text()) == (2, "mine")


@pytest.mark.parametrize("stage", ["corpus", "align"])
def test_ctrl_c_prints_no_traceback(command, tmp_path, stage):
    # A background job inherits an ignored SIGINT.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*command, "run"], cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heeding
    ) as run:
        next(line for line in run.stderr if f"{stage} ..." in line)
        run.send_signal(signal.SIGINT)
        assert run.stderr.read() == "Interrupted. Finished work is kept.\n"
    assert run.returncode == 130


def test_a_closed_pipe_prints_nothing(command, write):
    with (
        write("text", ["a b"] * 100_000).open() as text,
        subprocess.Popen(
            [*command, "tokenize"], stdin=text, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as run,
    ):
        run.stdout.close()
        assert run.stderr.read() == b""


def test_a_damaged_export_is_named(demo, cli, tmp_path):
    """Even if it is one bit of one weight, with which the graph would still load."""
    graph = shutil.copytree(demo.base / "1", tmp_path / "copy") / "saved_model.pb"
    content = bytearray(graph.read_bytes())
    model = SavedModel.FromString(bytes(content)).meta_graphs[0]
    weights = max((node.attr["value"].tensor.tensor_content for node in model.graph_def.node), key=len)
    content[content.index(weights)] ^= 1
    graph.write_bytes(content)
    ran = cli("translate", "--model", "copy")
    assert ran.code == 2
    assert "copy is damaged" in ran.err
