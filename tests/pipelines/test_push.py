"""When an export replaces the version being served."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pipelines.artifacts import Export, write_manifest
from pipelines.corpus.example import sentence_pairs
from pipelines.store.base_path import BasePath
from pipelines.store.layout import LOCK, ORIGIN
from pipelines.store.provenance import Provenance
from reorder_tf.serving.versions import versions
from tests import fakes

KILLED_IN_PUSH = """
import os, pathlib, sys
from pipelines.artifacts import Export
from pipelines.store.base_path import BasePath
from pipelines.store.provenance import Provenance
pathlib.Path.write_text = lambda *_, **__: os.kill(os.getpid(), 9)
with BasePath.locked(pathlib.Path(sys.argv[2])) as base:
    base.add(Export.intact(pathlib.Path(sys.argv[1])), Provenance(languages=("", "")), "card")
"""


@pytest.fixture
def run(cli, corpus_flags, write, monkeypatch):
    """Returns the line that tells of the push. More epochs give a better model."""
    fakes.without_networks(monkeypatch)

    def run(epochs, *flags, dev=100):
        english, persian = zip(*sentence_pairs(40 + dev)[40:], strict=True)
        splits = ["--dev-source", write("dev.en", english), "--dev-target", write("dev.fa", persian)]
        settings = ["--set", f"train.epochs={epochs}", "--set", "align.method=fast_align"]
        ran = cli("run", *corpus_flags(40), *splits, *settings, "--export-dir", "base", *flags)
        assert ran.code == 0, ran.err
        return ran.lines[-2]

    return run


def served():
    return sorted(path.name for path in Path("base").iterdir() if path.name != LOCK)


def test_a_better_model_becomes_version_2_and_a_worse_one_is_not_pushed(run):
    assert run(3).startswith("Pushed")
    assert run(6) == f"Pushed: {Path('base/2').absolute()}"
    assert "already version 2" in run(6)
    assert run(4).startswith("Not pushed, because its dev chrF")
    assert served() == ["1", "2"]


def test_chrf_decides_where_bleu_disagrees(run, monkeypatch):
    def search(self, texts, search=fakes._Translator.search, **_):
        space = " " if self._epochs == 2 else ""  # The better model joins its words.
        return [
            answer | {"translation": answer["translation"].replace(" ", space)}
            for answer in search(self, texts)
        ]

    def dev_bleu():
        return json.loads(Path("work/en-fa/summary.json").read_bytes())["scores"]["dev"]["bleu"]

    monkeypatch.setattr(fakes._Translator, "search", search)
    run(2)
    served_bleu = dev_bleu()
    assert run(100).startswith("Pushed")
    assert dev_bleu() < served_bleu


@pytest.mark.parametrize(
    ("first", "second", "dev", "reason"),
    [
        ([3, "--target-lang", "ar"], 6, 100, "another language pair, en-ar"),
        ([3], 6, 99, "too small to tell"),
        ([1, "--set", "seed=2"], 1, 100, "too low to tell"),
    ],
)
def test_in_doubt_it_pushes_only_when_told_to(run, first, second, dev, reason):
    assert run(*first, dev=dev).startswith("Pushed")
    assert reason in run(second, dev=dev)
    assert served() == ["1"]
    assert run(second, "--force-push", dev=dev).startswith("Pushed")


def test_a_version_of_unknown_languages_stays_if_it_cannot_translate_ours(run):
    run(1)
    shutil.rmtree("base/1/assets.extra")
    assert "may be for another language pair" in run(6)


def test_a_version_that_cannot_be_compared_stays(run):
    run(3)
    Path("base/1", ORIGIN).write_text("damaged")
    assert "cannot be compared" in run(6)


def test_a_killed_push_leaves_nothing_to_load_and_the_next_clears_it_away(tmp_path):
    export, base = tmp_path / "export", tmp_path / "base"
    (export / "assets.extra").mkdir(parents=True)
    (export / "saved_model.pb").write_text("graph")
    write_manifest(export, {})
    assert subprocess.run([sys.executable, "-c", KILLED_IN_PUSH, export, base]).returncode == -signal.SIGKILL
    assert (versions(base), len(list(base.glob(".partial-*")))) == ([], 1)
    with BasePath.locked(base) as path:
        path.add(Export.intact(export), Provenance(languages=("", "")), "card")
    assert {path.name for path in base.iterdir()} - {LOCK} == {"1"}
