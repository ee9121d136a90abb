"""The corrections that earlier releases saved still hold, and reach the networks that those pushed."""

import json
import shutil
from pathlib import Path

import pytest

from pipelines.store.approved import Approved
from pipelines.store.base_path import is_current
from pipelines.store.finished_run import FinishedRun
from pipelines.store.provenance import Provenance
from tests import fakes

WORKDIR, BASE = Path("work/en-fa"), Path("saved_models/en-fa")


@pytest.fixture(autouse=True)
def unpacked(release, cli, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / release / "files.tar.xz", tmp_path)


@pytest.mark.parametrize("release", ["0.2.0"])
def test_remember_and_protect_come_from_its_last_config():
    path = WORKDIR / "trained/current.json"
    current = json.loads(path.read_bytes())
    current["config"] |= {"remember": False, "protect": ["x+"]}
    path.write_text(json.dumps(current))
    approved = Approved.stored(WORKDIR)
    assert (approved.remember, approved.protect, approved.languages) == (False, ("x+",), ("en", "fa"))
    assert [unit.source for unit in approved.corrections[0]] == ["Good morning."]


@pytest.mark.parametrize("release", ["0.3.0"])
def test_corrections_with_contexts_terms_and_a_dictionary_are_whole():
    approved = Approved.stored(WORKDIR)
    assert approved.corrections[-1] == [("Open", "باز کن", "verb"), ("Open", "باز", "state")]
    assert (dict(approved.glossary).keys(), approved.protect) == ({"kettle", "spoon"}, ("SKU-[0-9]+",))
    assert dict(approved.dictionary).keys() == dict(approved.taught).keys() == {"window", "door", "book"}
    assert is_current(BASE / "1", approved)


@pytest.mark.parametrize("release", ["0.3.0"])
def test_a_fine_tuning_remembers_its_contexts_and_its_parents_pairs():
    remembered = list(FinishedRun(Path("work/app")).corpus.remembered())
    assert {unit.context for unit in remembered} == {"", "story"}
    assert len(remembered) > FinishedRun(WORKDIR).corpus.size


@pytest.mark.parametrize("release", ["0.3.0"])
def test_a_term_that_its_fine_tuning_forgot_stays_out():
    parent = Approved.stored(WORKDIR)
    tuned = Approved.stored(Path("work/app")).under(parent, shares_languages=True)
    grown = parent.model_copy(update={"glossary": [*parent.glossary, ("cup", "فنجان")]})
    assert dict(tuned.under(grown, shares_languages=True).glossary).keys() == {"kettle", "cup"}


@pytest.mark.parametrize("release", ["0.3.0"])
def test_the_servers_workbook_is_read_as_a_memory(cli, monkeypatch):
    fakes.without_networks(monkeypatch)
    assert cli("export", WORKDIR, "--memory", "corrections/en-fa.xlsx").code == 0
    assert Approved.stored(WORKDIR).corrections[-1] == [
        ("Good night.", "شب بخیر.", ""),
        ("=Total", "=جمع", ""),
    ]


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_after_a_refusal_its_network_gets_the_corrections(cli, write, monkeypatch):
    fakes.without_networks(monkeypatch)
    served = FinishedRun(WORKDIR).models
    ran = cli(
        "run", "--config", "config.yaml", "--set", "seed=2", "--memory", write("more.tsv", ["Hi.\tسلام."])
    )
    assert "Not pushed" in ran.out
    assert "Pushed the served model again" in ran.out
    pushed = FinishedRun(WORKDIR).index.pushed(Provenance.of(BASE / "2").networks)
    assert FinishedRun(WORKDIR, pushed).models == served
