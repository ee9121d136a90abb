import os
import shutil
import threading

import pytest
from playwright.sync_api import sync_playwright

from reorder_tf.server import app
from reorder_tf.server.access import Access
from reorder_tf.server.corrections import Corrections
from reorder_tf.server.guard import listen
from tests.reorder_tf.server.browsing import PHONE
from tests.reorder_tf.server.client import Client
from tests.reorder_tf.server.stand_in import StandIn, push


class Running(Client):
    """A real server on loopback, in a thread."""

    def __init__(self, folder, path, load, corrections, keys=(), extras=None, **access):
        self.key_file = folder / "keys"
        self.key_file.write_text("\n".join(keys))
        (folder / "owner.key").write_text(self.owner_key)
        access = Access(
            key_file=self.key_file if keys else None, owner_key_file=folder / "owner.key", **access
        )
        listener = listen("127.0.0.1", 0)
        super().__init__(listener.getsockname()[1])
        self._server = app.make_server(path, load, access, corrections, extras)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()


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


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and "CI" not in os.environ:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page that must raise no error, and ask nothing of another host."""
    contexts, faults = [], []

    def visit(server, path="/", device=PHONE, script=""):
        contexts.append(browser.new_context(**device, permissions=["clipboard-read"]))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        page.clock.install()  # Time runs as usual, and a test can skip ahead.
        page.add_init_script(script)
        page.goto(server.url + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
