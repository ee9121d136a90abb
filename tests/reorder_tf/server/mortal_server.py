"""A server that kills itself in the middle of its work. The file `fuse` says after how many more steps."""

import os
import signal
import sqlite3
import sys
from functools import partial
from pathlib import Path

from reorder_tf.server.access import Access
from reorder_tf.server.app import make_server
from reorder_tf.server.corrections import Corrections
from reorder_tf.server.guard import listen
from reorder_tf.server.models import Extras
from tests.reorder_tf.server import stand_in


def step(fuse):
    if fuse.exists():
        if not (left := int(fuse.read_text())):
            os.kill(os.getpid(), signal.SIGKILL)
        fuse.write_text(str(left - 1))


def serve(folder):
    """A step comes before and after each write to the database, and each push."""
    fuse = folder / "fuse"

    class Connection(sqlite3.Connection):
        def execute(self, query, *values):
            if not query.startswith(("SELECT", "BEGIN")):
                step(fuse)
            return super().execute(query, *values)

        def close(self):
            if self.total_changes:
                step(fuse)
            super().close()

    def publish(*changes):
        step(fuse)
        stand_in.publish(folder / "en-de", *changes)

    sqlite3.connect = partial(sqlite3.connect, factory=Connection)
    access, listener = Access(owner_key_file=folder / "owner.key"), listen("127.0.0.1", 0)
    load, corrections = stand_in.StandIn().load, Corrections(folder)
    server = make_server(folder / "en-de", load, access, corrections, lambda *_: Extras(publish))
    print(listener.getsockname()[1], flush=True)
    server.run([listener])


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
