import logging
import shutil
import subprocess
import sys
from pathlib import Path

import apache_beam as beam
import pytest

from beam_jobs.launch import run_job
from reorder_tf import InputError
from reorder_tf.data.shards import write_shards

CLUSTER = """
import os, sys
from pathlib import Path
from dask.distributed import LocalCluster


def watch_records():
    '''Notes which workers write. One of them dies before its partial file has its name.'''
    import beam_jobs.records as job
    from distributed import get_worker

    def write(path, records, write=job.write_tfrecords):
        write(path, records)
        Path(f"wrote-{get_worker().name}").touch()
        if len(list(Path().glob("wrote-*"))) == 2 and not Path("killed").exists():
            Path("killed").touch()
            os.kill(os.getpid(), 9)

    job.write_tfrecords = write


if __name__ == "__main__":
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        cluster.get_client() as client,
    ):
        client.run(watch_records)
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
"""


def test_a_job_that_drops_records_is_caught(tmp_path):
    write_shards(tmp_path / "in", range(3))
    with pytest.raises(InputError, match="wrote 0 of 3 records"):
        run_job("Nothing", beam.Map(str), tmp_path / "in", tmp_path / "out")


def test_beams_warnings_are_shown_when_a_runner_is_named(tmp_path, capsys):
    def complain(name, source, output):
        logging.getLogger("apache_beam.runners").warning("A worker is lost.")
        return shutil.copy(source / f"{name}.jsonl", output)

    source, output = tmp_path / "in", tmp_path / "out"
    write_shards(source, range(3))
    for options in [], ["--runner=FnApiRunner"]:
        run_job("Copying", beam.Map(complain, source, output), source, output, options)
        assert capsys.readouterr().err.count("A worker is lost.") == len(options)


def test_two_dask_workers_share_the_work_and_a_killed_one_changes_no_record(
    cli, corpus_flags, write, monkeypatch
):
    monkeypatch.setattr("reorder_tf.data.shards.SHARD_ROWS", 10)
    run = ["run", *corpus_flags(80), "--set", "preorder.orders=[bi, hg]", "--until", "records", "--workdir"]
    assert cli(*run, "alone").code == 0
    script = write("cluster.py", CLUSTER)
    with subprocess.Popen(
        [sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as cluster:
        address = cluster.stdout.readline().strip()
        ran = cli(
            *run,
            "dask",
            "--",
            "--runner=apache_beam.runners.dask.dask_runner.DaskRunner",
            f"--dask_client_address={address}",
        )
    assert ran.code == 0, ran.err
    assert sorted(map(str, Path().glob("wrote-*"))) == ["wrote-0", "wrote-1"]
    assert Path("killed").exists()
    alone, dask = (
        [path.read_bytes() for path in sorted(Path(name).rglob("*.tfrecord"))] for name in ("alone", "dask")
    )
    assert len(alone) >= 6
    assert dask == alone
