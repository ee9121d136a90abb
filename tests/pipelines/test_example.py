"""The whole path, on the built-in example."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


@pytest.fixture
def rerun(demo, cli, tmp_path):
    """Runs again on a copy of the finished example."""
    shutil.copytree(demo.home, tmp_path, dirs_exist_ok=True)
    return lambda *flags: cli("run", *flags)


def built(ran):
    assert ran.code == 0, ran.err
    return [line.split()[1] for line in ran.err.split("\n") if line.endswith(" ...")]


def test_it_learns_the_grammar_and_shows_translations(demo):
    assert demo.summary["scores"]["test"]["bleu"] >= 90
    assert demo.summary["export"] == {"path": str(demo.base / "1"), "pushed": True}
    assert demo.test_pairs[0][0] in demo.out
    assert "sacreBLEU signatures" in (demo.base / "1/assets.extra/model_card.md").read_text()


def test_it_prints_nothing_but_its_own_progress(demo):
    ours = ("[", "Epoch", "BTG", "Aligner", "Translating", "Ordering", "Writing")
    assert [line for line in demo.err.splitlines() if not line.startswith(ours)] == []


def test_predicted_orders_beat_unchanged_ones(demo):
    orders = demo.summary["orders"]
    assert orders["unseen"]["tau"] > 0.95 > orders["unchanged"]["tau"]


def test_tensorboard_has_the_run(demo, tmp_path):
    (run,) = (demo.workdir / "tensorboard").iterdir()
    tags = EventAccumulator(str(shutil.copytree(run, tmp_path / "run"))).Reload().Tags()["tensors"]
    assert {"train/loss", "dev/bleu", "dev/samples", "attention/beside_links", "settings"} <= set(tags)


def test_a_second_run_does_nothing(rerun):
    ran = rerun()
    assert built(ran) == []
    assert "already version 1" in ran.out


def test_more_epochs_redo_nothing_before_train_and_resume(rerun):
    ran = rerun("--set", "train.epochs=13", "--until", "train")
    assert built(ran) == ["train"]
    assert "Resuming" in ran.err


def test_a_damaged_artifact_is_rebuilt_and_later_ones_stay_valid(rerun):
    next(Path().glob("work/example/artifacts/records-*/tfrecords/*")).write_bytes(b"damaged")
    ran = rerun()
    assert built(ran) == ["records"]
    assert "is damaged" in ran.err


def test_a_worse_model_is_not_pushed(rerun):
    ran = rerun("--set", "train.epochs=1")
    assert "Not pushed, because its dev BLEU" in ran.out
    assert [path.name for path in Path("saved_models/example").iterdir()] == ["1"]


def test_fine_tuning_starts_from_the_earlier_model(demo, cli, corpus_flags):
    flags = ["--init-from", demo.workdir, "--set", "train.epochs=1", "--until", "train"]
    assert cli("run", *corpus_flags(200), *flags).code == 0
    summary = json.loads(Path("work/en-fa/summary.json").read_bytes())
    assert summary["models"][0]["history"][0]["bleu"] > 80


def test_the_keras_example_runs(demo, tmp_path):
    script = Path(__file__).parents[2] / "examples/train_with_keras.py"
    ran = subprocess.run([sys.executable, script, demo.workdir, tmp_path / "out", "1"], capture_output=True)
    assert ran.returncode == 0, ran.stderr.decode()
    assert b"bleu: " in ran.stdout
    assert (tmp_path / "out/export/saved_model.pb").exists()
