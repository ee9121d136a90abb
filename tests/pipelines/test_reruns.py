"""What a change makes a run do again, and what outlives it."""

import errno
import json
import shutil
from pathlib import Path
from typing import Annotated

import pytest

from pipelines import artifacts, run_pipeline
from pipelines.config.run import PRESETS, Config, Role
from pipelines.corpus.example import sentence_pairs
from pipelines.runner import code_digest
from pipelines.store.finished_run import FinishedRun
from pipelines.store.recipe import given_settings
from reorder_tf.text.codec import Codec
from reorder_tf.text.rule_table import rules_for
from tests import fakes

PAIRS = sentence_pairs(100)
RUN = ["run", "--config", "config.yaml", "--until", "evaluate"]
CONFIG = """
preset: tiny
workdir: w
align: {method: fast_align}
preorder: {passes: 1, folds: 2}
data: {source: a.en, target: a.fa, dev_source: dev.en, dev_target: dev.fa,
  test_source: t.en, test_target: t.fa}
"""
FROM_TRAIN = "train export evaluate"
ALL = f"corpus text align preorder records {FROM_TRAIN}"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("reruns"))
        fakes.without_networks(patch)
        for name, pairs in {"a": PAIRS[:60], "dev": PAIRS[60:70], "t": PAIRS[70:80], "b": PAIRS[80:]}.items():
            for language, lines in zip(("en", "fa"), zip(*pairs, strict=True), strict=True):
                Path(f"{name}.{language}").write_text("\n".join(lines) + "\n")
        Path("a.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in PAIRS[:60]))
        Path("terms.tsv").write_text("hat\tکلاه\n")
        Path("links").write_text("0-0 1-1\n" * 60)
        Path("classes").write_text("the\t1\nsaw\t2\n")
        Path("treebank").write_text("1\tthe\t_\tDET\n2\that\t_\tNOUN\n")
        Path("config.yaml").write_text(CONFIG)
        run_pipeline(config="config.yaml", until="evaluate")
        return Path.cwd()


@pytest.fixture(autouse=True)
def trained_here(first_run, cli, tmp_path, monkeypatch):
    fakes.without_networks(monkeypatch)
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)


def networks():
    return {path.read_text() for path in Path().rglob("model.keras")}


def edit(name):
    Path(name).write_text("So " + Path(name).read_text())


def upgrade(monkeypatch):
    """Another release, with other text rules and other defaults."""
    monkeypatch.setattr("pipelines.runner.code_digest", lambda: "other")
    monkeypatch.setattr(
        "pipelines.components.corpus.rules_for", lambda *_, **__: rules_for(pretokenized=True)
    )
    monkeypatch.setitem(PRESETS, "tiny", {"model": {"embedding": 8}, "train": {"epochs": 5, "clip_norm": 3}})


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ("", ""),
        ("a.en", ALL),
        ("a.fa", ALL),
        ("dev.en", f"corpus {FROM_TRAIN}"),
        ("dev.fa", f"corpus {FROM_TRAIN}"),
        ("t.en", "corpus evaluate"),
        ("t.fa", "corpus evaluate"),
        ("data.test_source=null; data.test_target=null", ALL),
        ("data={source: null, target: null, pairs: a.tsv, source_lang: en, target_lang: fa}", ""),
        ("data.target_lang=ar", ALL),
        ("data.pretokenized=true", ALL),
        ("data.extra=[{source: b.en,target: b.fa}]", ALL),
        ("train_pairs=40", ALL),
        ("init_from=w", f"corpus {FROM_TRAIN}"),  # The same pairs and codec give the same records.
        ("links=links", f"corpus align preorder records {FROM_TRAIN}"),
        ("align.method=hmm", f"align preorder records {FROM_TRAIN}"),
        ("classes=classes", f"text preorder records {FROM_TRAIN}"),
        ("treebank=treebank", f"text preorder records {FROM_TRAIN}"),
        ("preorder.sample=30", f"text preorder records {FROM_TRAIN}"),
        ("preorder.orders=[hg]", f"preorder records {FROM_TRAIN}"),
        ("vocabulary=500", f"records {FROM_TRAIN}"),
        ("model.variant=ri", FROM_TRAIN),
        ("model.variant=rl", ""),
        ("preset=default", FROM_TRAIN),
        ("seed=2", FROM_TRAIN),
        ("ensemble=[{},{seed: 2}]", FROM_TRAIN),
        ("tokenize=char", FROM_TRAIN),
        ("train.clip_norm=2", FROM_TRAIN),
        ("train.epochs=99", FROM_TRAIN),
        ("decode.beam=2", "export evaluate"),
        ("memory=a.tsv", "export evaluate"),
        ("glossary=terms.tsv", "export evaluate"),
        ("remember=false", "export evaluate"),
        ("protect=[X+]", "export evaluate"),
        ("export_dir=elsewhere", ""),
    ],
)
def test_each_input_and_setting_reruns_only_what_reads_it(cli, change, stages):
    before, flags = networks(), []
    if "=" in change:
        flags = [word for setting in change.split("; ") for word in ("--set", setting)]
    elif change:
        edit(change)
    assert cli(*RUN, *flags).built == stages.split()
    assert before <= networks()


def test_the_language_in_a_file_name_counts_and_the_rest_of_it_does_not(cli):
    assert cli(*RUN, "--target", shutil.copy("a.fa", "other.fa")).built == []
    assert cli(*RUN, "--target", shutil.copy("a.fa", "a.ur")).built == ALL.split()


def test_a_setting_that_is_taken_back_finds_the_earlier_model(cli):
    first = FinishedRun(Path("w")).models
    assert "train" in cli(*RUN, "--set", "train.clip_norm=2").built
    assert cli(*RUN).built == []
    assert FinishedRun(Path("w")).models == first


def test_a_partial_run_hides_no_model(cli):
    first = FinishedRun(Path("w")).models
    assert cli("run", "--source", "b.en", "--target", "b.fa", "--workdir", "w", "--until", "corpus").built
    assert FinishedRun(Path("w")).models == first
    assert cli("export", "w").lines[-1].startswith("Pushed")
    assert "train" in cli(*RUN, "--init-from", "w", "--workdir", "tuned").built


@pytest.mark.parametrize("workdir", ["w", "tuned"])
def test_a_repeated_fine_tuning_trains_nothing(cli, workdir):
    tune = [*RUN, "--init-from", "w", "--workdir", workdir]
    other = [*tune, "--source", "b.en", "--target", "b.fa"]
    assert "train" in cli(*tune).built
    assert cli(*tune).built == []
    assert "train" in cli(*other).built
    assert cli(*other).built == cli(*tune).built == []
    assert len(networks()) == 3


def test_a_new_test_set_is_checked_against_what_the_model_learnt_from(cli):
    ran = cli(*RUN, "--test-source", "a.en", "--test-target", "a.fa")
    assert ran.built == ["corpus", "evaluate"]
    assert "60 of 60 test sources also occur in train" in ran.err


def test_any_change_of_the_code_changes_the_keys(tmp_path, monkeypatch):
    (tmp_path / "reorder_tf/graph").mkdir(parents=True)
    monkeypatch.setattr("pipelines.runner.files", lambda package: tmp_path / package)
    digests = set()
    for code in "a = 1", "a = 2":
        (tmp_path / "reorder_tf/graph/step.py").write_text(code)
        digests.add(code_digest.__wrapped__())
    assert len(digests) == 2


def test_a_new_setting_shapes_the_model_unless_it_says_otherwise():
    class Later(Config):
        depth: int = 1
        colour: Annotated[str, Role.SERVING] = "red"

    assert given_settings(Later(depth=2, colour="blue")) == {"depth": 2}


def test_an_upgrade_rebuilds_the_export_and_trains_nothing(cli, monkeypatch):
    upgrade(monkeypatch)
    assert cli(*RUN).built == ["export", "evaluate"]


def test_after_an_upgrade_a_training_goes_on_as_it_began_and_a_new_one_does_not(cli, monkeypatch):
    (first,) = FinishedRun(Path("w")).models
    assert cli("clean", "w").code == 0
    upgrade(monkeypatch)
    longer = run_pipeline({"train.epochs": 99}, config="config.yaml", until="train")
    assert longer.artifacts["train"][0].parent == first.path.parent
    assert Codec.load(longer.artifacts["records"][0]) == Codec.load(first.path)
    assert longer.summary["models"][0]["model"] == first.facts["model"]
    assert longer.summary["models"][0]["train"] == {**first.facts["train"], "epochs": 99}
    other = run_pipeline({"seed": 2}, config="config.yaml", until="train")
    assert Codec.load(other.artifacts["records"][0]) != Codec.load(first.path)
    assert other.summary["models"][0]["model"]["embedding"] == 8


def test_clean_frees_the_cache_and_keeps_the_model_with_its_text(cli):
    before, mine = networks(), Path("w/artifacts/notes.txt")
    mine.write_text("mine")
    assert cli("export", "w").code == cli("clean", "w").code == 0
    assert (list(Path("w/artifacts").iterdir()), networks()) == ([mine], before)
    again = cli("run", "--config", "config.yaml")
    assert again.built == ["export", "evaluate"]
    assert "already version 1" in again.out
    for path in [*Path().glob("*.en"), *Path().glob("*.fa")]:
        path.unlink()
    assert FinishedRun(Path("w")).corpus.pairs("train") == PAIRS[:60]
    assert cli("export", "w", "--export-dir", "elsewhere").lines[-1].startswith("Pushed")


def test_clean_touches_nothing_but_a_work_directory(cli):
    Path("mine/artifacts/text-0123456789ab").mkdir(parents=True)
    assert cli("clean", "mine").code == 2
    assert len(list(Path("mine").rglob("*"))) == 2


def test_a_damaged_artifact_is_rebuilt_and_later_ones_stay_valid(cli):
    next(Path().glob("w/artifacts/records-*/tfrecords/*")).write_bytes(b"damaged")
    ran = cli(*RUN)
    assert ran.built == ["records"]
    assert "is damaged" in ran.err


@pytest.mark.parametrize(
    "file", ["*/training.json", "current.json", "corpus-*/dev.json", "*/start/text.json"]
)
def test_a_run_mends_the_index_without_training(cli, file):
    next(Path("w/trained").glob(file)).write_text("damaged")
    assert "train" not in cli(*RUN).built
    assert cli("export", "w").code == 0


def test_a_model_that_cannot_be_read_just_now_is_not_set_aside(cli, monkeypatch):
    def digest(path, real=artifacts.file_digest):
        if path.name == "model.keras":
            raise OSError(errno.EIO, "Input/output error")
        return real(path)

    with monkeypatch.context() as patch:
        patch.setattr(artifacts, "file_digest", digest)
        ran = cli(*RUN)
    assert ran.code == 2
    assert "Input/output error" in ran.err
    assert cli(*RUN).built == []


def test_python_gets_the_summary_and_the_artifacts():
    run = run_pipeline(config="config.yaml", until="evaluate")
    assert run.summary == json.loads(Path("w/summary.json").read_bytes())
    assert (run.artifacts["train"][0] / "model.keras").exists()
    assert list(zip(*run.held_out("dev"), strict=True)) == PAIRS[60:70]
    assert list(run.tfrecords.glob("*.tfrecord"))
