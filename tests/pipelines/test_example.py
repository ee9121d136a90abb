"""The whole path, on the built-in example."""

import runpy
import shutil
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from pipelines.store.finished_run import FinishedRun
from reorder_tf.serving.trained import TrainedModel
from tests import fakes


def test_it_learns_the_grammar_and_shows_translations(demo):
    assert demo.summary["scores"]["test"]["bleu"] >= 90
    assert demo.summary["export"] == {"path": str(demo.base / "1"), "pushed": True}
    assert demo.test_pairs[0][0] in demo.out
    assert "sacreBLEU signatures" in (demo.base / "1/assets.extra/model_card.md").read_text()


def test_it_prints_nothing_but_its_own_progress(demo):
    ours = ("[", "Epoch", "BTG", "Aligner", "Translating", "Ordering", "Writing", "Training on ")
    assert [line for line in demo.err.splitlines() if not line.startswith(ours)] == []
    assert "Training on " in demo.err


def test_predicted_orders_beat_unchanged_ones(demo):
    orders = demo.summary["orders"]
    assert orders["unseen"]["tau"] > 0.95 > orders["unchanged"]["tau"]


def test_tensorboard_has_the_run(demo, tmp_path):
    (run,) = (demo.workdir / "tensorboard").iterdir()
    tags = EventAccumulator(str(shutil.copytree(run, tmp_path / "run"))).Reload().Tags()["tensors"]
    assert {"train/loss", "dev/bleu", "dev/samples", "attention/beside_links", "settings"} <= set(tags)


def test_the_summary_and_tensorboard_name_the_values_that_followed_the_corpus(demo, tmp_path):
    (model,) = demo.summary["models"]
    assert model["train"]["batch_tokens"] is None
    assert model["plan"]["batch_tokens"] == int(2 * demo.summary["target_pieces"] ** 0.5)
    (run,) = (demo.workdir / "tensorboard").iterdir()
    (table,) = EventAccumulator(str(shutil.copytree(run, tmp_path / "run"))).Reload().Tensors("settings")
    assert str(model["plan"]["batch_tokens"]).encode() in table.tensor_proto.string_val


def test_a_second_run_does_nothing(demo, cli, tmp_path):
    shutil.copytree(demo.home, tmp_path, dirs_exist_ok=True)
    ran = cli("run")
    assert ran.built == []
    assert "already version 1" in ran.out


def test_more_epochs_redo_nothing_before_train_and_resume(demo, cli, tmp_path, monkeypatch):
    fakes.without_steps(monkeypatch)
    shutil.copytree(demo.home, tmp_path, dirs_exist_ok=True)
    ran = cli(
        "run", "--set", f"train.epochs={demo.summary['config']['train']['epochs'] + 1}", "--until", "train"
    )
    assert ran.built == ["train"]
    assert "Resuming" in ran.err


def test_fine_tuning_starts_from_the_earlier_model(demo, trained, cli, corpus_flags, monkeypatch):
    fakes.without_steps(monkeypatch)
    flags = [
        "--init-from",
        demo.workdir,
        "--set",
        "train.epochs=1",
        "--set",
        "train_pairs=60",
        "--until",
        "train",
    ]
    assert "train" in cli("run", *corpus_flags(60), *flags).built
    tuned = TrainedModel.load(FinishedRun(Path("work/en-fa")).models[0].path)
    assert tuned.codec == trained.codec
    np.testing.assert_equal(tuned.network.get_weights(), trained.network.get_weights())


def test_the_keras_example_runs(demo, translator, tmp_path, monkeypatch, capsys):
    """tests/released fits and exports with the same calls, and takes the time that they need."""
    used = []
    fakes.without_dev_check(monkeypatch)
    monkeypatch.setattr("keras.Model.fit", lambda model, data, **_: used.append(model(next(iter(data))[0])))
    monkeypatch.setattr("reorder_tf.serving.export.export_model", lambda members, _: used.append(members))
    monkeypatch.setattr("reorder_tf.Translator.load", lambda _: translator)
    script = runpy.run_path(str(Path(__file__).parents[2] / "examples/train_with_keras.py"))
    script["main"](shutil.copytree(demo.workdir, tmp_path / "copy"), tmp_path / "out", 1)
    outputs, members = used
    assert set(outputs) >= {"logits", "attention"}
    assert members["mine"].network.count_params() > 0
    source, translation = capsys.readouterr().out.splitlines()
    assert translator.translate([source]) == [translation]
