"""The whole path, on the built-in example."""

import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import keras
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


def test_the_keras_example_exports_the_network_that_it_fitted(demo, tmp_path, monkeypatch, capsys, eagerly):
    """tests/released exports for real, and takes the time that this needs."""
    exported, starts, fit = {}, [], keras.Model.fit

    def briefly(model, data, **how):
        starts.extend(model.get_weights())
        fit(model, data.take(2), **how)

    def translate(texts):
        return [f"{len(exported)} member(s) translate {text}" for text in texts]

    fakes.without_dev_check(monkeypatch)
    monkeypatch.setattr("reorder_tf.training.DevScores._translate", lambda self: list(self.references))
    monkeypatch.setattr(keras.Model, "fit", briefly)
    monkeypatch.setattr("reorder_tf.serving.export.export_model", lambda members, _: exported.update(members))
    monkeypatch.setattr("reorder_tf.Translator.load", lambda _: SimpleNamespace(translate=translate))
    script = runpy.run_path(str(Path(__file__).parents[2] / "examples/train_with_keras.py"))
    script["main"](shutil.copytree(demo.workdir, tmp_path / "copy"), tmp_path / "out", 1)
    moved = [np.abs(a - b).max() for a, b in zip(starts, exported["mine"].network.get_weights(), strict=True)]
    # Two steps of Adam, at the example's rate. Keras takes longer ones on an embedding's repeated rows.
    assert 0.004 < np.median(moved) < 0.009
    source = FinishedRun(demo.workdir).corpus.pairs("dev")[0][0]
    assert capsys.readouterr().out.splitlines()[-2:] == [source, f"1 member(s) translate {source}"]
