import gc
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
from uuid import uuid4

import pytest
from filelock import FileLock
from hypothesis import settings

from pipelines.cli import main
from pipelines.corpus import example
from reorder_tf.runtime.stores.address import located
from reorder_tf.runtime.tensorflow_start import start_tensorflow
from tests import s3_server

# Tracing makes millions of objects, which the collector would otherwise scan again and again.
gc.set_threshold(50_000)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Most tests take a few steps, and XLA would spend longer on optimising them. The example runs as a user's.
os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0")
start_tensorflow()
# A process that a test starts must find this checkout, and `tests.fakes`, from any directory.
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
# No test may reach a real store. Without the `bucket` fixture, it finds a port of ours that takes no calls.
_DEAF = socket.socket()
_DEAF.bind(("127.0.0.1", 0))
for _name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_"))]:
    del os.environ[_name]
os.environ.update(s3_server.environment(f"http://127.0.0.1:{_DEAF.getsockname()[1]}"))


def pytest_collection_modifyitems(items):
    """One worker starts on the example at once. The other has work that does not wait for it."""
    waiting = [item for item in items if "demo" in item.fixturenames]
    others = [item for item in items if "demo" not in item.fixturenames]
    items[:] = [*waiting, *others]


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.split("\n")[:-1]

    @property
    def built(self):
        """The stages that a successful command had to build. A push is never cached."""
        assert self.code == 0, self.err
        return re.findall(r"^\[\d+/\d+] (?!push)(\w+) \.\.\.$", self.err, re.MULTILINE)


@pytest.fixture
def eagerly():
    """A few steps take less time than tracing one does."""
    import tensorflow as tf

    tf.config.run_functions_eagerly(True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Even though the `tf.config")  # tf.data still traces, as it should.
        yield
    tf.config.run_functions_eagerly(False)


@pytest.fixture(scope="session")
def command():
    return [sys.executable, "-m", "pipelines"]


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in the test's own directory."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        Path(".stdin").write_bytes(stdin.encode() if isinstance(stdin, str) else stdin)
        with Path(".stdin").open("rb") as stream, monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", io.TextIOWrapper(stream))
            code = main(list(map(str, arguments)))
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        content = "".join(f"{line}\n" for line in content) if isinstance(content, list | tuple) else content
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def corpus_flags(write):
    """The flags for a run on some pairs of the example."""

    def flags(count):
        english, persian = zip(*example.sentence_pairs(count), strict=True)
        return ["--source", write("small.en", english), "--target", write("small.fa", persian)]

    return flags


@pytest.fixture
def two_workers():
    """The environment of each of two workers on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        cluster = {"worker": [f"127.0.0.1:{probe.getsockname()[1]}" for probe in (one, other)]}
    return [
        {"TF_CONFIG": json.dumps({"cluster": cluster, "task": {"type": "worker", "index": n}})}
        for n in (0, 1)
    ]


@pytest.fixture(scope="session")
def s3_endpoint(tmp_path_factory):
    if not shutil.which("weed"):
        pytest.skip("needs SeaweedFS's `weed`")
    with s3_server.serving(tmp_path_factory.mktemp("s3"), "bucket") as endpoint:
        yield endpoint


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    """The address of an empty folder on a real S3 server."""
    for name, value in s3_server.environment(s3_endpoint).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("reorder_tf.runtime.stores.client._clients", {})
    return located(f"s3://bucket/{uuid4().hex} پوشه")


@pytest.fixture(scope="session")
def demo(tmp_path_factory, command):
    """The built-in example, run once for all workers, under a name that trips up glob patterns."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    home, result = shared / "پوشه [1] *", shared / "demo.json"
    with FileLock(shared / "demo.lock"):
        if not result.exists():
            home.mkdir(exist_ok=True)
            environment = {name: value for name, value in os.environ.items() if name != "XLA_FLAGS"}
            ran = subprocess.run([*command, "run"], cwd=home, env=environment, capture_output=True, text=True)
            result.write_text(json.dumps([ran.returncode, ran.stdout, ran.stderr]))
    code, out, err = json.loads(result.read_bytes())
    assert code == 0, err
    workdir = home / "work/example"
    summary = json.loads((workdir / "summary.json").read_bytes())
    stages = {stage: workdir / paths[0] for stage, paths in summary["artifacts"].items()}
    return SimpleNamespace(
        home=home,
        workdir=workdir,
        base=home / "saved_models/example",
        summary=summary,
        stages=stages,
        test_pairs=json.loads((stages["corpus"] / "test.json").read_bytes()),
        out=out,
        err=err,
    )


@pytest.fixture(scope="session")
def translator(demo):
    from reorder_tf import Translator

    return Translator.load(demo.base)


@pytest.fixture(scope="session")
def trained(demo):
    from reorder_tf.serving.trained import TrainedModel

    return TrainedModel.load(demo.stages["train"])
