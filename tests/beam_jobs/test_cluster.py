import shutil
import subprocess
import sys
from pathlib import Path

from pipelines.corpus.example import sentence_pairs
from reorder_tf.runtime.scratch import scratch
from tests import fakes

CLUSTER = Path(__file__).with_name("dask_cluster.py")
DASK = "--runner=apache_beam.runners.dask.dask_runner.DaskRunner"


def test_two_dask_workers_share_only_a_store_and_a_killed_one_changes_no_record(
    cli, corpus_flags, bucket, monkeypatch, tmp_path, tmp_path_factory
):
    monkeypatch.setattr("reorder_tf.data.shards.SHARD_ROWS", 10)
    fakes.without_dev_check(monkeypatch)
    local = corpus_flags(80)
    stored = [bucket / part.name if isinstance(part, Path) else part for part in local]
    for path in local[1::2]:
        (bucket / path.name).write(path)
    run = ["run", "--set", "preset=tiny", "--set", "train.epochs=1", "--set", "preorder.orders=[bi, hg]"]
    assert cli(*run, *local, "--workdir", "alone", "--until", "records").code == 0

    notes = tmp_path_factory.mktemp("workers")
    with subprocess.Popen(
        [sys.executable, CLUSTER, tmp_path, scratch()],
        cwd=notes,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as cluster:
        on_dask = ["--", DASK, f"--dask_client_address={cluster.stdout.readline().strip()}"]
        assert "A worker reached for" in cli(*run, *local, "--workdir", "shared", *on_dask).err
        ran = cli(*run, *stored, "--workdir", bucket / "work", "--export-dir", bucket / "base", *on_dask)
    assert ran.built == ["corpus", "text", "align", "preorder", "records", "train", "export", "evaluate"]
    assert f"Pushed: {bucket}/base/1" in ran.lines
    assert {"wrote-0", "wrote-1", "killed"} <= {path.name for path in notes.iterdir()}
    alone = {path.name: path.read_bytes() for path in Path("alone").rglob("*.tfrecord")}
    records = [file for file in bucket.objects() if file.name.endswith(".tfrecord")]
    assert len(records) == len(alone) >= 6
    assert {file.name: file.read_bytes() for file in records} == alone

    (evaluation,) = (file for file in bucket.objects() if file.name == "test.txt")
    shutil.rmtree(scratch() / "kept")
    files = ["--input", bucket / "small.en", "--output", bucket / "out.fa"]
    assert cli("translate", "--model", bucket / "base", *files).code == 0
    # The memory knows the training pairs, and the network has answered the test sentences before.
    lines = (bucket / "out.fa").read_bytes().decode().split("\n")[:-1]
    assert sum(line == pair[1] for line, pair in zip(lines, sentence_pairs(80), strict=True)) >= 60
    assert set(evaluation.read_bytes().decode().split("\n")[:-1]) <= set(lines)
    assert not [file for file in bucket.objects() if ".partial-" in file.key]
