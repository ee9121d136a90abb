import shutil
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from pipelines.components.export import ExportModels
from pipelines.corpus.example import sentence_pairs
from pipelines.store.approved import Approved
from pipelines.store.finished_run import FinishedRun
from reorder_tf.graph.additions import Unit
from reorder_tf.selection.seen_text import SEEN_TEXT

RELEASED = Path(__file__).parents[1] / "released"
WORKDIR, BASE = Path("work/en-fa"), Path("saved_models/en-fa")
NEW = ["  We wash the goat!", "The goat sees my car.", "They take your goat."]


def text_of(lines, end="\n"):
    return "".join(line + end for line in lines)


@pytest.fixture
def export(cli, monkeypatch):
    """Runs the export stage, all but its graph, into a released export. Gives the training pairs."""
    shutil.unpack_archive(RELEASED / "0.2.0/files.tar.xz")
    monkeypatch.setattr("reorder_tf.serving.updating.update_export", MagicMock())
    run = FinishedRun(WORKDIR)

    def export(**approved):
        stage = ExportModels(
            MagicMock(facts={}), "graph", tuple(run.models), run.corpus, Approved(**approved)
        )
        stage.build(BASE / "1", None)
        return run.corpus.pairs("train")

    return export


def test_it_prints_new_lines_as_they_were_written_however_the_file_was_saved(cli, export):
    trained = [source for source, _ in export(corrections=[[Unit("A goat naps.", "x")]])]
    lines = [*trained[:5], "A goat naps.", "42", *NEW]
    ran = cli("suggest", "--model", BASE, stdin=text_of(lines))
    assert sorted(ran.lines) == NEW
    assert ran.err == "Chose 3 of 10 sentences. Left out: 6 translated already, 1 with hardly any words.\n"
    fewer = cli("suggest", "--model", BASE, "--count", 2, stdin=text_of(lines, "\r\n").encode("utf-16"))
    assert fewer.lines == ran.lines[:2]


def test_an_export_without_a_memory_confirms_no_sentence(cli, export):
    (source, _), *_ = export(remember=False)
    assert cli("suggest", "--model", BASE, stdin=source).lines == [source]


def test_text_in_the_target_language_gets_a_warning_and_no_text_gets_none(cli, export):
    ran = cli("suggest", "--model", BASE, stdin=text_of(target for _, target in export()[:20]))
    assert ran.lines == [] and "language that it translates from" in ran.err
    assert cli("suggest", "--model", BASE) == (0, "", "Chose 0 of 0 sentences.\n")


def test_a_damaged_file_is_named(cli, export):
    export()
    (BASE / "1" / SEEN_TEXT).write_bytes(b"PK")
    ran = cli("suggest", "--model", BASE)
    assert ran.code == 2 and "seen_text.npz is damaged" in ran.err


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_released_export_points_to_its_work_directory_which_knows_all_splits(cli, release):
    shutil.unpack_archive(RELEASED / release / "files.tar.xz")
    text = text_of([*(source for source, _ in sentence_pairs(600)), *NEW])
    refused = cli("suggest", "--model", BASE, stdin=text)
    assert refused.code == 2 and "Give its work directory" in refused.err
    assert sorted(cli("suggest", "--model", WORKDIR, stdin=text).lines) == NEW
