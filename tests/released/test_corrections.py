"""What 0.2.0 kept in force stays so, and reaches the network that it pushed."""

import json
import shutil
from pathlib import Path

import pytest

from pipelines.store.approved import Approved
from pipelines.store.finished_run import FinishedRun
from pipelines.store.origin import Origin
from tests import fakes

WORKDIR, BASE = Path("work/en-fa"), Path("saved_models/en-fa")


@pytest.fixture(autouse=True)
def unpacked(cli, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "0.2.0/files.tar.xz", tmp_path)


def test_remember_and_protect_come_from_its_last_config():
    path = WORKDIR / "trained/current.json"
    current = json.loads(path.read_bytes())
    current["config"] |= {"remember": False, "protect": ["x+"]}
    path.write_text(json.dumps(current))
    approved = Approved.stored(WORKDIR)
    assert (approved.remember, approved.protect, approved.languages) == (False, ("x+",), ("en", "fa"))
    assert [unit.source for unit in approved.corrections[0]] == ["Good morning."]


def test_after_a_refusal_its_network_gets_the_corrections(cli, write, monkeypatch):
    fakes.without_networks(monkeypatch)
    served = FinishedRun(WORKDIR).models
    ran = cli(
        "run", "--config", "config.yaml", "--set", "seed=2", "--memory", write("more.tsv", ["Hi.\tسلام."])
    )
    assert "Not pushed" in ran.out
    assert "Pushed the served model again" in ran.out
    pushed = FinishedRun(WORKDIR).index.pushed(Origin.of(BASE / "2").networks)
    assert FinishedRun(WORKDIR, pushed).models == served
