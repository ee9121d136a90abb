"""Commands whose files, work directory and base path lie on a real S3 server."""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest

from pipelines.artifacts import MANIFEST, Export, write_manifest
from pipelines.components.train import Train
from pipelines.corpus.example import sentence_pairs
from pipelines.store.base_path import BasePath
from pipelines.store.provenance import Provenance
from pipelines.store.workdir import claimed
from reorder_tf.runtime.scratch import scratch
from reorder_tf.runtime.storage import write_json
from reorder_tf.runtime.stores import lease
from reorder_tf.runtime.stores.address import Address
from reorder_tf.runtime.stores.client import StoreError
from reorder_tf.runtime.stores.copies import copy_of, files_in
from reorder_tf.runtime.stores.lease import Lease
from reorder_tf.server.metrics import Metrics
from reorder_tf.server.models import Models
from reorder_tf.serving.versions import DESCRIPTION, GRAPH, find_export, versions
from tests import fakes
from tests.reorder_tf.server.stand_in import StandIn


def on_another_machine():
    shutil.rmtree(scratch() / "kept", ignore_errors=True)


def names_in(folder):
    return {file.key.removeprefix(f"{folder.key}/") for file in folder.objects()}


def cut_off_at(patch, ending):
    """The upload of such a file fails, and so does all that would tidy up: as if the process were killed."""
    failed = []

    def failing(method):
        def call(address, *arguments):
            if failed or (method is write and address.key.endswith(ending)):
                failed.append(address)
                raise StoreError("Cut off.")
            return method(address, *arguments)

        return call

    write = Address.write
    patch.setattr(Address, "write", failing(write))
    patch.setattr(Address, "delete", failing(Address.delete))


@pytest.fixture
def run(cli, bucket, monkeypatch):
    """Each command starts with no copy of anything."""
    fakes.without_networks(monkeypatch)
    rows = [f"{source}\t{target}\n" for source, target in sentence_pairs(60)]
    (bucket / "pairs/a.tsv").write("".join(rows[:30]).encode())
    (bucket / "pairs/more/b.tsv").write("".join([*rows[30:], "A line with no translation.\t\n"]).encode())
    text = ["--pairs", bucket / "pairs", "--source-lang", "en", "--target-lang", "fa"]
    places = ["--workdir", bucket / "work", "--export-dir", bucket / "base"]

    def run(*flags, command=("run", *text, *places, "--set", "align.method=fast_align")):
        on_another_machine()
        ran = cli(*command, *flags)
        assert str(scratch()) not in ran.out + ran.err
        return ran

    return run


def test_every_command_goes_on_from_the_store_alone(run, bucket):
    work, base = bucket / "work", bucket / "base"
    first = run("--until", "records")
    assert first.built == ["corpus", "text", "align", "preorder", "records"]
    (dropped,) = (file for file in work.objects() if file.name == "dropped.tsv")
    assert f"Dropped lines: {dropped}" in first.lines
    assert f"{bucket}/pairs/more/b.tsv:31" in dropped.read_bytes().decode()

    second = run()
    assert second.built == ["train", "export", "evaluate"]
    assert second.lines[-2:] == [f"Pushed: {base}/1", f"Summary: {work}/summary.json"]
    assert run().built == []

    assert "Freed 0.0" not in run(command=["clean", work]).out
    assert not (work / "artifacts").exists()
    (bucket / "terms.tsv").write("hat\tکلاه\n".encode())
    exported = run("--glossary", bucket / "terms.tsv", command=["export", work])
    assert (exported.built, exported.lines[-1]) == (["export", "evaluate"], f"Pushed: {base}/2")

    tuned = run("--init-from", work, "--workdir", bucket / "tuned", "--until", "train")
    assert "train" in tuned.built
    summary = json.loads((bucket / "tuned/summary.json").read_bytes())
    assert summary["config"]["init_from"] == str(work)
    assert json.loads((bucket / "tuned/trained/approved.json").read_bytes())["glossary"] == [["hat", "کلاه"]]

    assert not [name for name in names_in(bucket) if ".partial-" in name]
    assert not [file for file in bucket.objects() if scratch().name.encode() in file.read_bytes()]
    assert [path.name for path in Path().iterdir()] == [".stdin"]


def test_back_translation_and_a_correction_after_a_refusal_work_there_too(run, bucket, monkeypatch):
    monkeypatch.setattr(fakes._Translator, "translate", lambda _, texts, **__: texts, raising=False)
    assert run().code == 0
    (bucket / "mono.fa").write("".join(f"{target}\n" for _, target in sentence_pairs(90)[60:]).encode())
    ways = ["--monolingual", bucket / "mono.fa", "--set", "synthetic=[back_translated, word_by_word]"]
    tuned = run(*ways, "--init-from", bucket / "work", "--workdir", bucket / "tuned")
    assert (tuned.built.count("train"), tuned.lines[-2][:10]) == (2, "Not pushed")
    assert (bucket / "tuned/reverse/trained/current.json").exists()
    (bucket / "memory.tsv").write("Hi.\tسلام\n".encode())
    ran = run("--memory", bucket / "memory.tsv", command=["export", bucket / "tuned"])
    assert ran.lines[-1].startswith("Pushed the served model again")
    assert ran.lines[-1].endswith(f": {bucket}/base/2")


def test_a_half_uploaded_model_is_not_taken_and_the_checkpoint_is(run, bucket, monkeypatch):
    found, train = [], Train.build

    def with_checkpoint(self, into, context):
        found.append((checkpoint := context.workdir / f"checkpoints/{self.training.name}.npz").exists())
        write_json(checkpoint, {})
        return train(self, into, context)

    monkeypatch.setattr(Train, "build", with_checkpoint)
    with monkeypatch.context() as patch:
        cut_off_at(patch, "/model.keras")
        assert run().code == 2
    (model,) = {file.parent for file in bucket.objects() if file.parent.name.startswith("epochs-")}
    assert MANIFEST not in names_in(model)

    again = run("--until", "train")
    assert (again.built, found, "damaged" in again.err) == (["train"], [False, True], False)
    assert {MANIFEST, "model.keras"} <= names_in(model)
    assert not [name for name in names_in(bucket) if ".partial-" in name]


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_released_work_directory_opens_when_it_is_copied_into_a_store(run, bucket, release):
    shutil.unpack_archive(Path(__file__).parents[1] / "released" / release / "files.tar.xz")
    for path in files_in(Path("work/en-fa")):
        (bucket / path.as_posix()).write(path)
    command = ["run", "--config", "config.yaml", "--workdir", bucket / "work/en-fa", "--until", "train"]
    assert "train" not in run(command=command).built
    assert run(command=["clean", bucket / "work/en-fa"]).code == 0
    assert run(command=command).built == []


def test_a_busy_or_foreign_folder_is_left_alone(run, bucket, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.1)
    with Lease.on(bucket / "work", waits=False):
        ran = run()
    assert (ran.code, f"{bucket}/work is busy" in ran.err) == (2, True)
    (bucket / "work/artifacts/.partial-mine").write(b"mine")
    assert "that reorder-tf did not write" in run().err
    assert names_in(bucket / "work") == {lease.NAME, "artifacts/.partial-mine"}


def test_a_run_that_lost_its_lease_writes_nothing_more(bucket, monkeypatch):
    work = copy_of(bucket)
    with pytest.raises(StoreError, match="has stopped writing"), claimed(work):
        write_json(work / "summary.json", "before")
        (bucket / lease.NAME).write(b"a successor")
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + lease.EXPIRY_SECONDS)  # It slept.
        write_json(work / "summary.json", "after")
    assert json.loads((bucket / "summary.json").read_bytes()) == "before"
    assert (bucket / lease.NAME).read_bytes() == b"a successor"


@pytest.fixture
def push(bucket, tmp_path):
    (tmp_path / DESCRIPTION).parent.mkdir()
    write_json(tmp_path / DESCRIPTION, {"beam": 5, "languages": ["en", "de"]})
    (tmp_path / GRAPH).write_text("sound")
    write_manifest(tmp_path, {})

    def push(card="card"):
        with BasePath.locked(copy_of(bucket / "en-de")) as base:
            return base.add(Export.intact(tmp_path), Provenance(languages=("en", "de")), card).name

    return push


def test_pushes_that_race_get_a_number_each(push, bucket, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.5)
    with ThreadPoolExecutor(3) as pool:
        cards = dict(zip(pool.map(push, "abc"), "abc", strict=True))
    pushed = versions(bucket / "en-de")
    assert {
        file.name: (file / "assets.extra/model_card.md").read_bytes().decode() for file in pushed
    } == cards
    assert sorted(cards) == ["1", "2", "3"]


def test_a_server_takes_up_whole_versions_only_and_the_next_push_clears_a_half(push, bucket, monkeypatch):
    push()
    models, base = Models(copy_of(bucket), StandIn().load, Metrics()), bucket / "en-de"
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        cut_off_at(patch, "/model_card.md")
        push()
    models.refresh()
    assert (base / "2").exists()
    assert (find_export(base), models.named("en-de").version) == (base / "1", 1)

    assert push() == "3"
    assert not (base / "2").exists()
    with monkeypatch.context() as patch:
        patch.setattr(Address, "read_bytes", Mock(side_effect=StoreError("Cut off.")))
        models.refresh()
    assert models.named("en-de").version == 1
    models.refresh()
    assert models.named("en-de").version == 3


def test_an_output_in_a_store_is_never_overwritten(cli, bucket, push, write, monkeypatch):
    def load(export):
        (bucket / "late.po").write(b"someone else's")
        return StandIn().load(export)

    push()
    monkeypatch.setattr("pipelines.commands.translate._load", load)
    (bucket / "in.po").write(b'msgid "a b"\nmsgstr ""\n')
    command = ["translate", "--model", bucket / "en-de", "--input", bucket / "in.po", "--output"]
    assert "has appeared meanwhile" in cli(*command, bucket / "late.po").err
    assert "exists. Name a new file" in cli(*command, bucket / "late.po").err
    assert (bucket / "late.po").read_bytes() == b"someone else's"
    (kept,) = (file for file in bucket.iterdir() if file.name.startswith("late-"))
    assert b'msgstr "b a' in kept.read_bytes()
