import socket
import threading
import time

import pytest
import requests

from reorder_tf.server import app
from reorder_tf.server.access import Access
from reorder_tf.server.connections import listen
from reorder_tf.server.corrections import Corrections
from tests.reorder_tf.server.stand_in import StandIn, push


class Running:
    """A real server on loopback, in a thread."""

    owner_key = "the-key-of-the-owner"

    def __init__(self, folder, path, load, corrections, keys=(), **access):
        self.key_file = folder / "keys"
        self.key_file.write_text("\n".join(keys))
        (folder / "owner.key").write_text(self.owner_key)
        access = Access(
            key_file=self.key_file if keys else None, owner_key_file=folder / "owner.key", **access
        )
        listener = listen("127.0.0.1", 0)
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._server = app.make_server(path, load, access, corrections)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def get(self, path, **how):
        return requests.get(self.url + path, timeout=60, **how)

    def post(self, path, **how):
        return requests.post(self.url + path, timeout=60, **how)

    def connect(self, sent=b""):
        """A bare connection, on which these bytes were sent."""
        client = socket.create_connection(("127.0.0.1", self.port), 60)
        client.sendall(sent)
        return client

    def translate(self, q, headers=None, **fields):
        return self.post(
            "/translate", json={"q": q, "source": "en", "target": "de", **fields}, headers=headers
        )

    def until(self, line):
        """Waits for a line of the metrics."""
        for _ in range(3000):
            if f"\nreorder_tf_{line}\n" in self.get("/metrics").text:
                return
            time.sleep(0.02)
        raise AssertionError(f"No metric {line}")


@pytest.fixture
def stand_in():
    return StandIn()


@pytest.fixture
def models(tmp_path):
    push(tmp_path / "models/en-de", letters=["", "ßäöü"])
    return tmp_path / "models"


@pytest.fixture
def start(models, stand_in, tmp_path, monkeypatch):
    monkeypatch.setattr(app, "POLL_SECONDS", 0.02)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    started = []

    def start(path=models, load=stand_in.load, has_corrections=True, **access):
        corrections = Corrections(tmp_path / "corrections") if has_corrections else None
        started.append(Running(tmp_path, path, load, corrections, **access))
        return started[-1]

    yield start
    stand_in.gate.set()
    for running in started:
        running.stop()


@pytest.fixture
def server(start):
    return start()
