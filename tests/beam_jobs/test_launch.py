import subprocess
import sys
from pathlib import Path

import apache_beam as beam
import pytest

from beam_jobs.launch import run_job
from beam_jobs.shards import write_shards
from reorder_tf import InputError

CLUSTER = """
import sys
from dask.distributed import LocalCluster

if __name__ == "__main__":
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
        print(cluster.scheduler.transition_counter)
"""


def test_a_job_that_drops_records_is_caught(tmp_path):
    write_shards(tmp_path / "in", range(3))
    with pytest.raises(InputError, match="wrote 0 of 3 records"):
        run_job("Nothing", beam.Map(str), tmp_path / "in", tmp_path / "out")


def test_dask_writes_the_records_of_one_process(cli, corpus_flags, write, monkeypatch):
    monkeypatch.setattr("beam_jobs.shards.SHARD_ROWS", 100)
    run = ["run", *corpus_flags(400), "--set", "preorder.orders=[bi, hg]", "--until", "records", "--workdir"]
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
        task_transitions = int(cluster.communicate()[0])
    assert ran.code == 0, ran.err
    assert task_transitions > 0
    alone, dask = (
        [path.read_bytes() for path in sorted(Path(name).rglob("*.tfrecord"))] for name in ("alone", "dask")
    )
    assert len(alone) == 4
    assert dask == alone
