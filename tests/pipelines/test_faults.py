"""Kills, full disks and the like lose no finished work."""

import errno
import json
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from pipelines.artifacts import Export
from pipelines.components.push import push
from pipelines.workdir import claimed
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.serving.versions import newest_version, versions

SHORT = [
    "--set",
    "preset=tiny",
    "--set",
    "train.epochs=2",
    "--set",
    "train.batch_tokens=16",
    "--until",
    "train",
]
KILLED_IN_SECOND_CHECKPOINT = """
import os, sys, numpy
from pipelines.cli import main

def savez(path, savez=numpy.savez, **arrays):
    savez(path, **arrays)
    if path.parent.name == "checkpoints" and len(os.listdir(path.parent)) > 1:
        os.truncate(path, 100)
        os.kill(os.getpid(), 9)

numpy.savez = savez
main(sys.argv[1:])
"""
KILLED_IN_PUSH = """
import os, pathlib, sys
from pipelines.artifacts import Export
from pipelines.components.push import push

pathlib.Path.write_text = lambda *_, **__: os.kill(os.getpid(), 9)
push(Export.sealed(pathlib.Path(sys.argv[1])), pathlib.Path(sys.argv[2]), "card", lambda: None)
"""


def summary_of(workdir):
    return json.loads(Path(workdir, "summary.json").read_bytes())


def test_a_killed_training_ends_as_an_unbroken_one(cli, corpus_flags):
    run = ["run", *corpus_flags(400), *SHORT, "--workdir"]
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_SECOND_CHECKPOINT, *run, "broken"])
    assert killed.returncode == -signal.SIGKILL
    assert "Resuming after 0 epochs and 200 steps" in cli(*run, "broken").err
    assert cli(*run, "whole").code == 0
    broken, whole = (
        TrainedModel.load(Path(name, summary_of(name)["artifacts"]["train"][0])).network.get_weights()
        for name in ("broken", "whole")
    )
    np.testing.assert_equal(broken, whole)
    assert not list(Path("broken").rglob(".partial-*"))


def test_a_nan_stops_the_run_and_keeps_the_checkpoint(cli, corpus_flags, monkeypatch):
    steps = iter([(1.0, 1.0)] * 210)
    monkeypatch.setattr("reorder_tf.training.step.Stepper.__call__", lambda *_: next(steps, (np.nan, 1.0)))
    ran = cli("run", *corpus_flags(400), *SHORT)
    (checkpoint,) = Path("work/en-fa/checkpoints").iterdir()
    assert ran.code == 2
    assert "NaN at step 211" in ran.err
    assert checkpoint.name in ran.err


def test_a_killed_push_leaves_nothing_that_a_server_would_load(demo, tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_PUSH, demo.stages["export"], tmp_path])
    assert killed.returncode == -signal.SIGKILL
    assert versions(tmp_path) == []
    assert push(Export.sealed(demo.stages["export"]), tmp_path, "card", lambda: None)["pushed"]
    assert newest_version(tmp_path).name == "1"


def test_a_full_disk_inside_a_beam_job_loses_nothing(cli, corpus_flags, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = ["run", *corpus_flags(100), "--until", "records"]
    with monkeypatch.context() as patch:
        patch.setattr("beam_jobs.records.write_tfrecords", full)
        ran = cli(*run)
    assert ran.code == 2
    assert "No space left" in ran.err
    assert cli(*run).err.count("up to date") == 4


def test_a_busy_work_directory_is_refused(cli, tmp_path):
    with claimed(tmp_path / "busy"):
        ran = cli("run", "--workdir", "busy")
    assert ran.code == 2
    assert "busy: another run" in ran.err


def test_files_of_the_user_are_never_overwritten(cli, write):
    mine = write("summary.json", "mine")
    assert cli("run", "--workdir", ".").code == 2
    assert cli("translate", "--model", ".", "--input", mine, "--output", mine).code == 2
    assert mine.read_text() == "mine"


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
    (shutil.copytree(demo.base / "1", tmp_path / "copy") / "saved_model.pb").write_bytes(b"damaged")
    ran = cli("translate", "--model", "copy")
    assert ran.code == 2
    assert "copy is damaged" in ran.err
