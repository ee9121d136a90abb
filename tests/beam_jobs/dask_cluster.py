"""Two Dask workers that may touch nothing under the directories that are named as arguments.

It prints the scheduler's address, and runs until its input ends. Notes go into the current directory.
"""

import os
import sys
import tempfile
from pathlib import Path

from dask.distributed import LocalCluster, WorkerPlugin


class Apart(WorkerPlugin):
    """Also sets up the worker that takes a killed one's place."""

    def __init__(self, forbidden):
        self.forbidden = tuple(forbidden)

    def setup(self, worker):
        import beam_jobs.records as job

        def guard(event, arguments):
            is_access = event in ("open", "os.listdir", "os.scandir", "os.mkdir")
            if is_access and str(arguments[0]).startswith(self.forbidden):
                raise PermissionError(f"A worker reached for the main process's {arguments[0]}")

        def write(path, records, write=job.write_tfrecords):
            """The second worker to write records dies before it has uploaded them."""
            write(path, records)
            Path(f"wrote-{worker.name}").touch()
            if len(list(Path().glob("wrote-*"))) == 2 and not Path("killed").exists():
                Path("killed").touch()
                os.kill(os.getpid(), 9)

        tempfile.tempdir = tempfile.mkdtemp(dir=Path.cwd())
        sys.addaudithook(guard)
        job.write_tfrecords = write


if __name__ == "__main__":
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        cluster.get_client() as client,
    ):
        client.register_plugin(Apart(sys.argv[1:]))
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
